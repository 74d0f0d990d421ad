"""What the soak run does to a scratch server and its daemon. Each fault is over, and mended, when it returns."""

import contextlib
import glob
import json
import os
import random
import re
import signal
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import scratch
import stream
from scratch import wait_for

VICES = ("loop", "sleep", "recurse", "memory", "exit", "print", "threads", "children")
FAKETIME = "faketime/libfaketimeMT.so.1"
ALWAYS = "# hook: event=queuejob order=9 alarm=2 on_error=accept\nimport time\ntime.sleep(600)\n"


def is_running(pid: int) -> bool:
    return Path(f"/proc/{pid}/exe").exists()


class Site:
    """The server, with a daemon on the hooks in `directory`."""

    def __init__(self, server: scratch.Server, home: Path, directory: Path, seed: int) -> None:
        self.server, self.home, self.directory = server, home, directory
        self.state, self.hooks, self.log = home / "pbshook", directory / "hooks", directory / "log"
        self.random = random.Random(seed)

    def pid(self, lock: str = "pbshook/lock") -> int:
        return int((self.home / lock).read_text().split()[0])

    def end(self, lock: str, how: int) -> None:
        pid = self.pid(lock)
        os.kill(pid, how)
        wait_for(f"the end of process {pid}", lambda: not is_running(pid))

    def status(self) -> dict[str, Any]:
        return dict(json.loads(subprocess.run([scratch.PBSHOOK, "status", "--json"], stdout=subprocess.PIPE).stdout))

    def start_daemon(self, **environment: str) -> None:
        before = self.log.stat().st_size if self.log.exists() else 0
        with self.log.open("a") as log:
            command = [scratch.PBSHOOK, "serve", "--hooks", str(self.hooks)]
            subprocess.Popen(command, stdout=log, stderr=log, env={**os.environ, **environment}, start_new_session=True)
        self.await_log("forwarder: ", before)

    def await_log(self, words: str, since: int) -> None:
        def said() -> bool:
            with self.log.open("rb") as log:
                log.seek(since)
                return words.encode() in log.read()

        wait_for(f'"{words}" in {self.log}', said)

    def pause(self, most: float) -> None:
        time.sleep(self.random.uniform(most / 4, most))

    def submit(self, *names: str) -> None:
        stream.submit_once(self.server.exec, "carol", *names)

    def await_an_end(self) -> None:
        ends = self.directory / "ends"
        before = ends.stat().st_size
        wait_for("a job's end to be delivered", lambda: ends.stat().st_size > before)

    def kill_daemon(self) -> None:
        self.end("pbshook/lock", signal.SIGKILL)
        self.start_daemon()

    def freeze_daemon(self) -> None:
        os.kill(self.pid(), signal.SIGSTOP)
        self.pause(8)
        os.kill(self.pid(), signal.SIGCONT)

    def kill_worker(self) -> None:
        lists = glob.glob(f"/proc/{self.pid()}/task/*/children")
        os.kill(int(self.random.choice("".join(Path(file).read_text() for file in lists).split())), signal.SIGKILL)
        self.pause(4)

    def hand_over(self) -> None:
        old = self.pid()
        subprocess.run([scratch.PBSHOOK, "restart"], check=True, stdout=subprocess.DEVNULL)
        wait_for("the old daemon's exit", lambda: not is_running(old))

    def restart_server(self) -> None:
        pid = self.pid("server_priv/server.lock")
        self.server.run("qterm", "-t", "quick")
        wait_for("the server's exit", lambda: not is_running(pid))
        self.server.run("../sbin/pbs_server")
        wait_for("the server", lambda: self.server.run("qstat", "-B"))

    def restart_scheduler(self) -> None:
        self.end("sched_priv/sched.lock", signal.SIGTERM)
        self.pause(2)
        self.server.run("../sbin/pbs_sched")

    def define_resource(self) -> None:
        """Each of these also makes PBS restart its interpreter."""
        self.server.qmgr("create resource soaked type=long")
        self.pause(2)
        self.server.qmgr("delete resource soaked")

    def fill_disk(self) -> None:
        before, filler = self.log.stat().st_size, self.state / "filler"
        with contextlib.suppress(OSError), filler.open("wb", buffering=0) as file:
            while file.write(bytes(1 << 16)):
                pass
        self.await_log("drawing on this reserve", before)
        self.pause(8)
        filler.unlink()

    def tear_record(self) -> None:
        with max((self.state / "spool").glob("*.jsonl")).open("a") as segment:
            segment.write('\n{"version":1,"event":{"type":"jobobit","objects":{"job":{"ki')
        self.await_an_end()

    def mismatch_forwarder(self) -> None:
        """As when one host of a pair has been upgraded and the other has not."""
        script = (self.home / "server_priv/hooks/pbshook.PY").read_text()
        other = self.directory / "other.py"
        other.write_text(re.sub(r"(?m)^PROTOCOL = \d+", "PROTOCOL = 999", script))
        self.server.qmgr(f"import hook pbshook application/x-python default {other}")
        self.pause(2)
        subprocess.run([scratch.PBSHOOK, "install"], check=True, stdout=subprocess.DEVNULL)

    def step_clock(self) -> None:
        """Only the daemon's and its workers' clock moves, through libfaketime."""
        offset = self.directory / "offset"
        offset.write_text("+0\n")
        self.end("pbshook/lock", signal.SIGTERM)
        self.start_daemon(
            LD_PRELOAD=[*glob.glob(f"/usr/lib/*/{FAKETIME}"), *glob.glob(f"/usr/lib*/{FAKETIME}")][0],
            FAKETIME_TIMESTAMP_FILE=str(offset),
            FAKETIME_CACHE_DURATION="1",
            FAKETIME_DONT_FAKE_MONOTONIC="1",
            FAKETIME_FORCE_MONOTONIC_FIX="0",
            NO_FAKE_STAT="1",
        )
        for step in (-86400, 86400, -3600, 0):
            before = self.log.stat().st_size
            offset.with_suffix(".new").write_text(f"{step:+}\n")
            offset.with_suffix(".new").replace(offset)
            self.await_log(time.strftime("%Y-%m-%dT%H:%M", time.localtime(time.time() + step + 3)), before)
            self.await_an_end()
        self.end("pbshook/lock", signal.SIGTERM)
        self.start_daemon()

    def misbehave(self, vice: str) -> None:
        self.submit(vice, "park")
        time.sleep(5)

    def misbehave_at_end(self) -> None:
        self.submit("end-" + self.random.choice(VICES))
        time.sleep(5)

    def always_overrun(self) -> None:
        (self.hooks / "always.py").write_text(ALWAYS)
        wait_for("the hook's pause", lambda: "paused for" in str(self.status()))
        time.sleep(15)
        (self.hooks / "always.py").unlink()
        time.sleep(3)


class Fault(NamedTuple):
    name: str
    cause: Callable[[Site], None]
    may_refuse: bool = False  # Whether it may cost the stream's own submissions.


FAULTS = [
    Fault("daemon killed", Site.kill_daemon, may_refuse=True),
    Fault("daemon frozen", Site.freeze_daemon, may_refuse=True),
    Fault("worker killed", Site.kill_worker, may_refuse=True),
    Fault("hand-over", Site.hand_over),
    Fault("server restarted", Site.restart_server),
    Fault("scheduler restarted", Site.restart_scheduler),
    Fault("resource defined and deleted", Site.define_resource),
    Fault("disk full", Site.fill_disk),
    Fault("torn record", Site.tear_record),
    Fault("forwarder of another version", Site.mismatch_forwarder, may_refuse=True),
    Fault("clock stepped, with two stops", Site.step_clock, may_refuse=True),
    *(Fault(f"hook: {vice}", partial(Site.misbehave, vice=vice)) for vice in VICES),
    Fault("hook: bad at a job's end", Site.misbehave_at_end),
    Fault("hook: always overruns", Site.always_overrun),
]
