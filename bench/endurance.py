#!/usr/bin/env python3
"""Measures what pbshook costs a head node with the sample hooks loaded: memory over many events, and load at rest.

Run it as root on the server's host. It deletes the server's jobs and hooks, and adds queues and vnodes.
"""

import shutil
import statistics
import tempfile
import time
from pathlib import Path

import client
from scratch import Daemon, Server, arguments
from table import heading, row

SAMPLES = Path(__file__).resolve().parent.parent / "sample-hooks"
# Some of the samples' settings do not fit this site.
SETTINGS = {
    "limit_queued.yaml": "limit: 1000000\n",
    "limit_rate.yaml": "jobs: 1000000\nseconds: 60\n",
    "prime_qlist.yaml": "resource: qlist\ntags:\n  app: {always: 'bench[0-9]', non_prime: 'bench[10-19]'}\n",
}
JOB = client.attributes([*client.JOB, ("project", None, "bench")])
REST_SECONDS = 60
ALTERATIONS = 9
REPORTS = 10


def live_and_die(pbs: client.Client) -> None:
    """Submit a job, rename it several times and delete it. Each name is new, so that nothing can be kept by it."""
    job = pbs.library.pbs_submit(pbs.connection, JOB, None, None, None)
    pbs.check(job)
    for _ in range(ALTERATIONS):
        name = client.attributes([("Job_Name", None, f"n{time.monotonic_ns()}")])
        pbs.check(not pbs.library.pbs_alterjob(pbs.connection, job, name, None))
    pbs.check(not pbs.library.pbs_deljob(pbs.connection, job, None))


def at_rest(server: Server, daemon: Daemon) -> None:
    def used() -> list[float]:
        return [server.cpu_seconds(), daemon.cpu_seconds()]

    before = used()
    time.sleep(REST_SECONDS)
    shares = [100 * (now - then) / REST_SECONDS for now, then in zip(used(), before, strict=True)]
    start = time.perf_counter()
    daemon.status()
    heading("Ready s", "Server at rest, % of a core", "pbshook at rest", "`status` s")
    row(daemon.seconds_to_start, *shares, time.perf_counter() - start)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--jobs", type=int, default=10_000)
    parser.add_argument("--vnodes", type=int, default=1000)
    parser.add_argument("--events", type=int, default=1_000_000)
    parser.add_argument("--keep", action="store_true", help="leave the jobs and vnodes for another run")
    options = parser.parse_args()

    server = Server(options.scratch_server, options.user)
    server.prepare(options.vnodes)
    server.qmgr("create resource qlist type=string_array,flag=h")
    server.qmgr("create resource prime_window type=string_array,flag=hr")
    server.qmgr("create resource outstanding_cpu_seconds type=long,flag=r")
    server.set_jobs(options.jobs)
    with tempfile.TemporaryDirectory() as scratch:
        hooks = Path(shutil.copytree(SAMPLES, Path(scratch, "hooks")))
        for name, text in SETTINGS.items():
            (hooks / name).write_text(text)
        with server.hosted(hooks) as daemon:
            heading("Events", "Median ms an event", "Resident MB", "Counting shared pages again")
            jobs = options.events // REPORTS // (1 + ALTERATIONS)
            for report in range(1, REPORTS + 1):
                times = client.timed(server.exec, server.user, live_and_die, jobs, 3600)
                events = report * jobs * (1 + ALTERATIONS)
                row(
                    events,
                    statistics.median(times) / (1 + ALTERATIONS),
                    daemon.resident_mb(),
                    daemon.resident_mb("Rss"),
                )
            at_rest(server, daemon)
    for setting in ("max_run_res", "resources_default"):
        server.qmgr(f"unset server {setting}.outstanding_cpu_seconds")
    if not options.keep:
        server.set_jobs(0)
        server.set_vnodes(0)


if __name__ == "__main__":
    main()
