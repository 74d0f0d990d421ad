#!/usr/bin/env python3
"""Checks the daemon's promises under a stream of submissions and job ends, with faults in random order.

Run it as root on the host of a scratch server that has a MoM, the users alice, bob and carol, and libfaketime. It
deletes the server's jobs, hooks and fairshare usage, and mounts a small tmpfs on PBS_HOME/pbshook while it runs.
"""

import argparse
import collections
import contextlib
import json
import multiprocessing
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import client
import faults
import mishaps
import scratch
import stream

SETUP = """
set server scheduling = true, job_history_enable = false, scheduler_iteration = 5
set server python_restart_min_interval = 10
create queue soak queue_type=execution,enabled=true,started=true
create queue parked queue_type=execution,enabled=true,started=false
create queue stock queue_type=route,route_destinations=parked,enabled=true,started=false
set node {} resources_available.ncpus = 16
"""
# Usage does not decay measurably, so that its sum is known.
FAIRSHARE = "\nfair_share: true ALL\nfairshare_decay_factor: 0.9999999\n"
QUIET = "between faults"
FAULTS = faults.FAULTS + mishaps.MISHAPS


class Spell(NamedTuple):
    fault: str
    start: float
    end: float
    silences: int  # How often the forwarder waited in vain.


class Growth:
    """What has been added to the files in a directory of logs since this was made."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.sizes = {file: file.stat().st_size for file in directory.iterdir()}

    def read(self) -> str:
        parts = []
        for file in sorted(self.directory.iterdir()):
            with file.open("rb") as log:
                log.seek(self.sizes.get(file, 0))
                parts.append(log.read().decode("latin-1"))
        return "".join(parts)


@contextlib.contextmanager
def prepared(site: faults.Site, stock: int) -> Iterator[None]:
    server, priv = site.server, site.home / "sched_priv"
    server.delete_hooks()
    server.set_jobs(0)
    server.qmgr(SETUP.format(server.name))
    client.timed(server.exec, "carol", lambda connected: connected.submit(b"stock"), stock, 3600)
    originals = {file: file.read_text() for file in (priv / "sched_config", priv / "resource_group")}
    (priv / "sched_config").write_text(originals[priv / "sched_config"] + FAIRSHARE)
    (priv / "resource_group").write_text("ends 10 root 1\nalice 11 root 1\nbob 12 root 1\ncarol 13 root 1\n")
    shutil.rmtree(priv / "pbshook", ignore_errors=True)
    site.end("sched_priv/sched.lock", signal.SIGTERM)
    (priv / "usage").unlink(missing_ok=True)
    server.run("../sbin/pbs_sched")
    shutil.copytree(Path(__file__).with_suffix(""), site.hooks)
    for hook, note in (("record", "ends"), ("tick", "ticks"), ("count", "counted"), ("lenient", "refusing")):
        (site.directory / note).touch()
        (site.hooks / f"{hook}.json").write_text(json.dumps({note: str(site.directory / note)}))
    (site.hooks / "census.json").write_text(json.dumps({"stock": stock}))
    site.state.mkdir(exist_ok=True)
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=512m,mode=700", "tmpfs", site.state], check=True)
    try:
        subprocess.run([scratch.PBSHOOK, "install"], check=True, stdout=subprocess.DEVNULL)
        site.start_daemon()
        yield
    finally:
        server.delete_hooks()
        with contextlib.suppress(OSError):
            site.end("pbshook/lock", signal.SIGTERM)
        subprocess.run(["umount", "--lazy", site.state], check=True)
        server.qmgr("set server scheduling = false")
        server.set_jobs(0)
        server.qmgr("delete queue soak\ndelete queue stock\ndelete queue parked")
        for file, text in originals.items():
            file.write_text(text)


def sweep(server: scratch.Server) -> None:
    """Keep deleting the jobs that are not to run."""
    while True:
        time.sleep(2)
        if ids := server.run("qselect", "-q", "parked").split():
            server.run("qdel", "-W", "suppress_email=-1", *ids[:2000])


def torment(site: faults.Site, chosen: list[faults.Fault], streams: list[stream.Stream], size: int) -> list[Spell]:
    """Cause each fault once, and then again in other orders until there have been enough submissions."""
    spells: list[Spell] = []
    due: list[faults.Fault] = []
    while (done := sum(each.answered.value for each in streams)) < size or len(spells) < len(chosen):
        due = due or site.random.sample(chosen, len(chosen))
        fault = due.pop()
        print(f"{done} submissions; next: {fault.name}", file=sys.stderr)
        site.pause(max(2, size / 8000))
        log, start = Growth(site.home / "server_logs"), time.monotonic()
        fault.cause(site)
        before = streams[0].accepted.value
        scratch.wait_for("submissions to be accepted", lambda: streams[0].accepted.value > before + 10)  # noqa: B023
        spells.append(Spell(fault.name, start, time.monotonic(), log.read().count("the daemon is silent")))
    return spells


def settle(site: faults.Site) -> float:
    """Wait until every job has ended and been dealt with. Return the usage that the scheduler has for their ends."""
    scratch.wait_for("the last job", lambda: not site.server.run("qselect", "-q", "soak"), 3600)
    # The job ends on which this hook misbehaves stay postponed until it is corrected.
    (site.hooks / "odd.py").write_text("# hook: event=queuejob,jobobit order=2 alarm=3\n")
    scratch.wait_for("the spool", lambda: site.status().get("backlog") == 0, 3600)
    subprocess.run([scratch.PBSHOOK, "fs", "--sync"], check=True, stdout=subprocess.DEVNULL)
    return float(re.findall(r"(?m)^usage\s*: (\d+)", site.server.run("../sbin/pbsfs", "-g", "ends"))[0])


def tabulate(spells: list[Spell], requests: list[stream.Request]) -> dict[str, list[stream.Request]]:
    """Print what the stream met during each kind of fault, and return its requests by that kind."""
    during = collections.defaultdict(list)
    for request in requests:
        overlaps = (spell.fault for spell in spells if spell.start < request.end and request.start < spell.end)
        during[next(overlaps, QUIET)].append(request)
    print("| Fault | Times | Submissions | Told to try again | Refused by a failed hook | Longest wait, s |")
    print("|---|---|---|---|---|---|")
    for name in [*(fault.name for fault in FAULTS if fault.name in during), QUIET]:
        answered = [request for request in during[name] if request.outcome != stream.DOWN]
        outcomes = collections.Counter(request.outcome for request in answered)
        longest = max((request.end - request.start for request in answered), default=0)
        times = sum(spell.fault == name for spell in spells) or ""
        cells = (name, times, f"{len(answered):,}", outcomes[stream.UNAVAILABLE], outcomes[stream.FAILED])
        print("|", *(f"{cell} |" for cell in cells), f"{longest:.1f} |")
    return during


def judge(
    site: faults.Site, spells: list[Spell], requests: list[stream.Request], accounting: str, usage: float
) -> bool:
    during = tabulate(spells, requests)
    harmless = [QUIET, *(fault.name for fault in FAULTS if not fault.may_refuse)]
    troubles = (stream.UNAVAILABLE, stream.FAILED)
    queued = re.findall(r"(?m)^[^;]*;Q;[^;]*;(.*)$", accounting)
    ended = set(re.findall(r"(?m)^[^;]*;[ER];([^;]*);", accounting))
    seen = (site.directory / "ends").read_text().split()
    counted = (site.directory / "counted").read_text().split()
    ticks = (site.directory / "ticks").read_text().split()
    facts = {
        "Submissions that reached the server": sum(request.outcome != stream.DOWN for request in requests),
        "Jobs queued, by the accounting log": len(queued),
        "Jobs that ran and ended, by the accounting log": len(ended),
        "Ends that reached their hook more than once": len(seen) - len(set(seen)),
        "Runs of the periodic hook": len(ticks),
    }
    breaches = {
        "Jobs queued without the guarding hook's mark": sum("guarded" not in record for record in queued),
        "Jobs queued that it should have refused": sum("jobname=refuse" in record for record in queued),
        "Ends that never reached their hook": len(ended - set(seen)),
        "Ends that never reached the hook whose state was damaged": len(ended - set(counted)),
        "Problems that status still lists": len(site.status()["problems"]),
        "Fairshare changes lost or repeated": abs(round(usage) - 1 - len(set(seen))),
        "Freezes for which the server waited more than once": sum(spell.silences > 1 for spell in spells),
        "Refusals that their fault does not excuse": sum(r.outcome in troubles for n in harmless for r in during[n]),
        "Runs of the periodic hook that overlapped": ticks.count("overlap"),
    }
    print("\n| Count | |\n|---|---|")
    for name, count in {**facts, **breaches}.items():
        print(f"| {name} | {count:,} |")
    return bool(queued and ended) and not any(breaches.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scratch-server", required=True, metavar="NAME")
    parser.add_argument("--submissions", type=int, default=100_000, help="at least so many (default: %(default)s)")
    parser.add_argument("--faults", default="", metavar="PATTERN", help="only those whose names match")
    parser.add_argument("--jobs", type=int, default=10_000, help="so many stay queued (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    chosen = [fault for fault in FAULTS if re.search(options.faults, fault.name)]
    if not chosen:
        parser.error("no such fault; there are: " + "; ".join(fault.name for fault in faults.FAULTS))
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    server = scratch.Server(options.scratch_server, "alice")
    site = faults.Site(server, server.home, Path(tempfile.mkdtemp(prefix="soak")), options.seed)
    with prepared(site, options.jobs):
        accounting = Growth(site.home / "server_priv/accounting")
        streams = [stream.Stream(server.exec, user, site.directory / user) for user in ("alice", "bob")]
        multiprocessing.get_context("fork").Process(target=sweep, args=(server,), daemon=True).start()
        spells = torment(site, chosen, streams, options.submissions)
        requests = [request for each in streams for request in each.finish()]
        usage = settle(site)
        if not judge(site, spells, requests, accounting.read(), usage):
            raise SystemExit(f"a promise was broken; the daemon's log is {site.log}")
    shutil.rmtree(site.directory)


if __name__ == "__main__":
    main()
