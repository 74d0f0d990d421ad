#!/usr/bin/env python3
"""Runs the workloads as native hooks and under pbshook, on one real server, and prints a table.

Run it as root on the server's host. It deletes the server's jobs and hooks, and adds queues and vnodes.
"""

import math
import statistics
import tempfile
from pathlib import Path

import client
from scratch import Server, arguments
from table import heading, row

HERE = Path(__file__).resolve().parent
WORKLOADS = ("one", "chain", "fit", "quota")
LANGUAGES = ("python", "javascript")


def p99(times: list[float]) -> float:
    return sorted(times)[math.ceil(0.99 * len(times)) - 1]


def repeated(workload: Path, copies: int, scratch: Path) -> Path:
    """Make a directory with several copies of each of a workload's hooks."""
    directory = scratch / workload.parent.name / workload.name
    directory.mkdir(parents=True, exist_ok=True)
    for file in workload.iterdir():
        for copy in range(copies):
            (directory / f"{file.stem}_{copy}{file.suffix}").write_bytes(file.read_bytes())
    return directory


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--workloads", nargs="+", choices=WORKLOADS, default=WORKLOADS)
    parser.add_argument("--languages", nargs="+", choices=LANGUAGES, default=LANGUAGES)
    parser.add_argument("--submissions", type=int, default=1000)
    parser.add_argument("--seconds", type=float, default=30, help="the most that one measurement may take")
    parser.add_argument("--vnodes", type=int, default=1000)
    parser.add_argument("--jobs", type=int, default=10000, help="queued before the quota workload")
    parser.add_argument("--copies", type=int, default=1, help="of each hook; 10 makes a chain of 50")
    parser.add_argument("--keep", action="store_true", help="leave the jobs and vnodes for another run")
    options = parser.parse_args()

    server = Server(options.scratch_server, options.user)
    server.prepare(options.vnodes)

    def measure() -> list[float]:
        return client.timed(server.exec, server.user, client.Client.submit, options.submissions, options.seconds)

    heading("Workload", "Hooks", "Submissions", "Median ms", "p99 ms", "Native ÷ this", "Ready s", "Resident MB")
    with tempfile.TemporaryDirectory() as scratch:
        for workload in options.workloads:
            queued = options.jobs if workload == "quota" else 0
            server.set_jobs(queued)
            with server.native(repeated(HERE / "python" / workload, options.copies, Path(scratch))):
                native = measure()
            row(workload, "native", len(native), statistics.median(native), p99(native), "", "", "")
            for language in options.languages:
                server.set_jobs(queued)
                with server.hosted(repeated(HERE / language / workload, options.copies, Path(scratch))) as daemon:
                    times = measure()
                    ratio = statistics.median(native) / statistics.median(times)
                    cost = daemon.seconds_to_start, daemon.resident_mb()
                    row(workload, language, len(times), statistics.median(times), p99(times), ratio, *cost)
    if not options.keep:
        server.set_jobs(0)
        server.set_vnodes(0)


if __name__ == "__main__":
    main()
