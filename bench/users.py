#!/usr/bin/env python3
"""Times pbshook share, why and prime, run by an ordinary user, on a server with many jobs and entities.

Run it as root on the server's host. It deletes the server's jobs, hooks and usage. The user must be able to run
this directory's pbshook.
"""

import os
import signal
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from fairshare import plant
from scratch import PBSHOOK, Daemon, Server, arguments, wait_for
from table import heading, row

ROUNDS = 9
IDLE_CPU_SECONDS = 0.02


def ask(server: Server, *words: str) -> str:
    return subprocess.run(
        [PBSHOOK, *words], user=server.user, cwd="/", text=True, capture_output=True, check=False
    ).stdout


def seconds(server: Server, *words: str) -> str:
    times = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        if not ask(server, *words):
            raise SystemExit(f"pbshook {' '.join(words)} failed")
        times.append(time.perf_counter() - start)
    return f"{statistics.median(times):.2f} ({max(times):.2f})"


def is_idle(server: Server) -> bool:
    """After a cycle, the server is still busy storing the jobs' comments."""
    before = server.cpu_seconds()
    time.sleep(2)
    return server.cpu_seconds() - before < IDLE_CPU_SECONDS


def measure(server: Server, daemon: Daemon, job: str, jobs: int, *, private: bool) -> None:
    server.qmgr(f"set server query_other_jobs = {not private}")
    order = server.home / "pbshook.public/order.jsonl"
    before = daemon.cpu_seconds()
    server.qmgr("set server scheduling = true")
    wait_for("a whole cycle", lambda: order.exists() and ('"encrypted"' in order.read_text()) == private, 1800)
    wait_for("the job's place", lambda: f"of {jobs:,} waiting" in ask(server, "why", job), 1800)
    wait_for("an idle server", lambda: is_idle(server))
    publishing = daemon.cpu_seconds() - before
    before = server.cpu_seconds()
    why = seconds(server, "why", job)
    load = (server.cpu_seconds() - before) / ROUNDS * 1000
    row("Private" if private else "Public", seconds(server, "share"), why, seconds(server, "prime"), load, publishing)


def reload_scheduler(server: Server) -> None:
    os.kill(int((server.home / "sched_priv/sched.lock").read_text()), signal.SIGHUP)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--entities", type=int, default=10_000)
    parser.add_argument("--jobs", type=int, default=100_000)
    options = parser.parse_args()
    server = Server(options.scratch_server, options.user)
    server.prepare(0)
    server.set_jobs(options.jobs)
    files = {name: (server.home / "sched_priv" / name) for name in ("sched_config", "resource_group")}
    originals = {file: file.read_text() for file in files.values()}
    try:
        server.qmgr(f"set node {server.name} state = offline")
        plant(server.home, options.entities)
        files["resource_group"].write_text(files["resource_group"].read_text() + f"{server.user} 1 g0 10\n")
        files["sched_config"].write_text(originals[files["sched_config"]] + "fair_share: true ALL\n")
        reload_scheduler(server)
        job = server.run("qselect").split()[-1]
        heading("Data", "`share`, s", "`why`, s", "`prime`, s", "Server's cpu for a `why`, ms", "Daemon's cpu, s")
        with tempfile.TemporaryDirectory() as hooks, server.hosted(Path(hooks), "--warm-up", "0") as daemon:
            for private in (False, True):
                measure(server, daemon, job, options.jobs, private=private)
    finally:
        server.qmgr(f"set server scheduling = false, query_other_jobs = true\nset node {server.name} state -= offline")
        for file, text in originals.items():
            file.write_text(text)
        (server.home / "sched_priv/usage").unlink()
        reload_scheduler(server)


if __name__ == "__main__":
    main()
