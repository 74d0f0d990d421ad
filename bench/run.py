#!/usr/bin/env python3
"""Runs the workloads as native hooks and under pbshook, on one real server, and prints a table.

Run it as root on the server's host, which needs a MoM. It deletes the server's jobs, reservations and hooks, and adds
queues and vnodes. It fails if a hosted hook's result differs from the native one.
"""

import argparse
import shutil
import statistics
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import floor
import sites
from measurement import Measurement, differences, measure, p99
from scratch import PBSHOOK, Server, arguments
from table import heading, row
from workloads import WORKLOADS

HERE = Path(__file__).resolve().parent
LANGUAGES = ("python", "javascript")


class Run(NamedTuple):
    label: str
    measurement: Measurement
    seconds_to_start: float
    resident_mb: int


def hook_directory(name: str, language: str, scratch: Path) -> Path:
    """Copy a workload's hooks, each as many times as the workload says."""
    workload = WORKLOADS[name]
    source, directory = HERE / language / (workload.hooks or name), Path(tempfile.mkdtemp(dir=scratch))
    for file in source.iterdir():
        if file.is_dir():
            shutil.copytree(file, directory / file.name)
        else:
            for copy in range(workload.copies):
                shutil.copyfile(file, directory / f"{file.stem}_{copy}{file.suffix}")
    return directory


def compare(
    server: Server, name: str, options: argparse.Namespace, scratch: Path
) -> tuple[dict[str, float], list[str]]:
    """Print a workload's rows. Return each hosted run's ratio, and what is wrong with the results."""
    workload = WORKLOADS[name]

    def native() -> Measurement:
        with server.native(hook_directory(name, "python", scratch)):
            return measure(server, workload, options.requests // 2 or 1, options.seconds / 2)

    before = native()
    floors, runs, problems = {}, [], []
    for number, launcher in enumerate(options.pbshook, 1):
        build = f", build {number}" if len(options.pbshook) > 1 else ""
        if options.floor:
            with floor.idle_daemon(server, launcher, workload.event, workload.refusal):
                floors[f"floor{build}"] = measure(server, workload, options.requests, options.seconds / 2)
        for language in options.languages:
            with server.hosted(hook_directory(name, language, scratch), launcher=launcher) as daemon:
                try:
                    hosted = measure(server, workload, options.requests, options.seconds, options.after)
                    runs.append(Run(language + build, hosted, daemon.seconds_to_start, daemon.resident_mb()))
                except RuntimeError as error:
                    problems.append(f"{name}, {language}{build}: {error}\n{daemon.log.read_text()[-2000:]}")
    after = native()
    median, tail = statistics.mean((before.median, after.median)), p99(before.times + after.times)

    def show(label: str, each: Measurement, *cost: object) -> None:
        ratios = median / each.median, tail / p99(each.times)
        row(name, label, len(each.times), each.median, p99(each.times), *ratios, *cost)

    label = f"native ({before.median:,.2f}, then {after.median:,.2f})"
    row(name, label, len(before.times + after.times), median, tail, "", "", "", "")
    for label, each in floors.items():
        show(label, each, "", "")
    if options.results:
        print(before.result, file=sys.stderr)
    ratios = {}
    for run in runs:
        wrong = differences(before.result, run.measurement.result, after.result)
        show(run.label + (" (WRONG)" if wrong else ""), run.measurement, run.seconds_to_start, run.resident_mb)
        problems += [f"{name}, {run.label}: {difference}" for difference in wrong]
        if not wrong:
            ratios[f"{name}, {run.label}"] = median / run.measurement.median
    return ratios, problems


def parse_options() -> argparse.Namespace:
    parser = arguments(__doc__)
    parser.add_argument("--workloads", nargs="+", choices=WORKLOADS, default=list(WORKLOADS))
    parser.add_argument("--languages", nargs="*", choices=LANGUAGES, default=LANGUAGES)
    parser.add_argument("--pbshook", nargs="+", default=[PBSHOOK], metavar="LAUNCHER", help="the builds to time")
    parser.add_argument("--floor", action="store_true", help="also time the forwarder with a daemon that does nothing")
    parser.add_argument("--requests", type=int, default=1000, help="the most that one measurement makes")
    parser.add_argument("--seconds", type=float, default=8, help="the most that one measurement takes")
    parser.add_argument("--after", type=int, default=0, metavar="N", help="give pbshook N requests before the timing")
    parser.add_argument("--vnodes", type=int, default=1000)
    parser.add_argument("--jobs", type=int, help="how many are queued, in place of each workload's own number")
    parser.add_argument("--results", action="store_true", help="print what the native hooks make of a request")
    parser.add_argument("--keep", action="store_true", help="leave the last site and the vnodes for another run")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    server = Server(options.scratch_server, options.user)
    server.prepare(options.vnodes)
    server.qmgr("set server acl_roots += root")
    ratios: dict[str, float] = {}
    failed = False
    heading(
        "Workload",
        "Hooks",
        "Requests",
        "Median ms",
        "p99 ms",
        "Native ÷ this",
        "The same, p99",
        "Ready s",
        "Resident MB",
    )
    with tempfile.TemporaryDirectory() as scratch:
        for name in sorted(options.workloads, key=lambda name: WORKLOADS[name].site):
            site = WORKLOADS[name].site
            sites.set_up(server, site if options.jobs is None else site._replace(queued=options.jobs))
            measured, problems = compare(server, name, options, Path(scratch))
            ratios |= measured
            for problem in problems:
                print(problem, file=sys.stderr)
                failed = True
    if ratios:
        ranked = sorted(ratios, key=ratios.__getitem__)
        print(f"\nWorst: {ratios[ranked[0]]:,.2f} ({ranked[0]}). Best: {ratios[ranked[-1]]:,.2f} ({ranked[-1]}).")
    server.qmgr("set server acl_roots -= root")
    if not options.keep:
        sites.set_up(server, sites.Site())
        server.set_vnodes(0)
    sys.exit(failed)


if __name__ == "__main__":
    main()
