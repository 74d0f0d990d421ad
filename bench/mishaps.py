"""The soak run's faults that are nobody's crash: what users and administrators do on an ordinary day."""

import contextlib
import re
import signal
import subprocess
import time
from pathlib import Path

import client
import scratch
import stream
from faults import Fault, Site
from scratch import wait_for

PADDING = ("é" * 4_000_000, "é" * 20_000_000, "\udce9" * 4_000_000)


def server_log(site: Site) -> Path:
    return site.home / "server_logs" / time.strftime("%Y%m%d")


def await_exit_status(status: int) -> None:
    command = [scratch.PBSHOOK, "status"]
    wait_for(f"status {status}", lambda: subprocess.run(command, stdout=subprocess.DEVNULL).returncode == status)


def reorder(site: Site) -> None:
    stock = site.server.run("qselect", "-q", "stock").split()
    for _ in range(20):
        site.server.run("qorder", *site.random.sample(stock, 2), user="carol")
        site.pause(0.4)


def forge_log_lines(site: Site) -> None:
    """PBS logs an unknown job id as it is, line breaks and all."""
    victim = site.server.run("qselect", "-q", "stock").split()[0]
    lines = (f"Job;{victim};dequeuing from stock", "Svr;head;Server pid = 1", "Resc;ncpus;created", "Node;x;deleted")

    def forge(connected: client.Client) -> None:
        for line in lines:
            connected.library.pbs_rerunjob(connected.connection, f"9\n1;0100;head;{line}\n".encode(), None)

    client.timed(site.server.exec, "carol", forge, 5, 60)
    site.pause(4)


def truncate_log(site: Site) -> None:
    for _ in range(3):
        server_log(site).write_bytes(b"")
        site.pause(4)


def pad_requests(site: Site) -> None:
    for text in PADDING:
        stream.submit_once(site.server.exec, "carol", "refuse-padded", padding=text)
        site.pause(2)


def refuse_array(site: Site) -> None:
    refusing = site.directory / "refusing"
    refusing.touch()
    options = ("-f", "-N", "wait", "-q", "soak", "-J", "1-3", "-R", "oe", "-m", "n", "--", "/bin/true")
    array = site.server.run("qsub", *options, user="carol").strip()
    wait_for("the array's wait", lambda: "tries this array again" in site.server.run("qstat", "-fw", array))
    site.await_an_end()
    refusing.unlink()
    wait_for("the array's end", lambda: not site.server.run("qstat", array))


def copy_slowly(site: Site) -> None:
    """A hook's next version arrives a file at a time, and its module is broken at first."""
    module = site.hooks / "lib/paired_module.py"
    version = int(module.read_text().split()[-1]) + 1
    files = [module, site.hooks / "paired.py", site.hooks / "paired.json"]
    for file in site.random.sample(files, len(files)):
        text = re.sub(r'(VERSION = |"version": )\d+', rf"\g<1>{version}", file.read_text())
        file.write_text(text + "def (\n" * (file == module))
        time.sleep(1.2)
    await_exit_status(4)
    module.write_text(f"VERSION = {version}\n")
    await_exit_status(0)


def damage_state(site: Site) -> None:
    site.end("pbshook/lock", signal.SIGTERM)
    files = [site.state / f"state.db{ending}" for ending in ("", "-wal", "-shm")]
    for file in files:
        file.unlink(missing_ok=True)
    for damaged in (files[0], site.state / "spool/cursor.json", site.state / "timers.json"):
        damaged.write_bytes(site.random.randbytes(8192))
    site.start_daemon()
    await_exit_status(4)
    site.await_an_end()
    with contextlib.suppress(FileNotFoundError):
        files[0].unlink()
    await_exit_status(0)


def log_too_little(site: Site) -> None:
    site.server.qmgr("set server log_events = 255")
    await_exit_status(4)
    site.server.qmgr("set server log_events = 511")
    await_exit_status(0)


MISHAPS = [
    Fault("qorder", reorder),
    Fault("forged lines in the log", forge_log_lines),
    Fault("log truncated", truncate_log),
    Fault("padded requests", pad_requests),
    Fault("array refused", refuse_array),
    Fault("files copied slowly, one broken", copy_slowly),
    Fault("own files damaged, with a stop", damage_state, may_refuse=True),
    Fault("log_events lowered", log_too_little, may_refuse=True),
]
