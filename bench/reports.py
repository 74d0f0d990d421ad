#!/usr/bin/env python3
"""Times `pbshook report` against a plain Python script that splits and sums the same log. It needs no PBS."""

import json
import math
import os
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from replay import PBSHOOK, log
from table import heading, row

ROUNDS = 3


def plain(file: str) -> dict[str, float]:
    """Return each user's cpu-hours."""
    hours: dict[str, float] = defaultdict(float)
    with Path(file).open() as lines:
        for line in lines:
            _, kind, _, text = line.split(";", 3)
            if kind in "ER":
                fields = dict(field.split("=", 1) for field in text.split())
                seconds = int(fields["end"]) - int(fields["start"])
                hours[fields["user"]] += int(fields["Resource_List.ncpus"]) * seconds / 3600
    return hours


def run(*arguments: str) -> tuple[float, int, str]:
    """Return the seconds from start to exit, the peak megabytes, and the output."""
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        usage = os.wait4(subprocess.Popen([PBSHOOK, *arguments], stdout=output).pid, 0)[2]
        seconds = time.perf_counter() - start
        output.seek(0)
        return seconds, usage.ru_maxrss >> 10, output.read()


def compare(file: str, scratch: str) -> list[float]:
    rounds = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        expected = plain(file)
        python = time.perf_counter() - start
        seconds, megabytes, output = run("report", "--json", file)
        found = {each["user"]: each["cpu_hours"] for each in json.loads(output)["rows"]}
        if found.keys() != expected.keys() or not all(math.isclose(found[user], expected[user]) for user in found):
            raise SystemExit("the sums differ")
        page = run("report", "--by", "user,month", "--html", f"{scratch}/page.html", file)[0]
        rounds.append((python, seconds, megabytes, page, run("whatif", "--sched-priv", scratch, file)[0]))
    return [statistics.median(column) for column in zip(*rounds, strict=True)]


def main() -> None:
    subprocess.check_output([PBSHOOK, "--version"])
    heading("Jobs", "Python, s", "`report`, s", "Peak MB", "`report --html`, s", "`whatif`, s")
    for jobs in (10_000, 1_000_000):
        with tempfile.TemporaryDirectory() as scratch, Path(scratch, "log").open("w") as file:
            Path(scratch, "sched_config").write_text("fair_share: true\nfairshare_usage_res: ncpus*walltime\n")
            file.writelines(log(jobs))
            file.flush()
            os.fsync(file.fileno())
            row(f"{jobs:,}", *compare(file.name, scratch))


if __name__ == "__main__":
    main()
