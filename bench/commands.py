#!/usr/bin/env python3
"""Times commands from start to exit, and the workloads' hooks in the sandbox. It needs no PBS."""

import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from table import heading, row

HERE = Path(__file__).resolve().parent
JOB = "-N t -A software -l select=2:ncpus=1:mpiprocs=1 -l walltime=01:00:00"
REPLAYED = 5000


def seconds(*arguments: object, times: int = 3) -> float:
    taken = []
    for _ in range(times):
        start = time.perf_counter()
        output = subprocess.check_output([str(HERE.parent / "pbshook"), *map(str, arguments)], text=True)
        taken.append(time.perf_counter() - start)
        if arguments[0] == "try" and any(json.loads(line)["verdict"] != "accept" for line in output.splitlines()):
            raise SystemExit(f"a job was refused: {output[:500]}")
    return statistics.median(taken)


def main() -> None:
    seconds("--version", times=1)  # This builds, if need be.
    heading("Command", "Seconds")
    with tempfile.NamedTemporaryFile("w") as holidays:
        holidays.write(f"YEAR {time.strftime('%Y')}\nweekday 0600 1730\nsaturday none all\nsunday none all\n")
        holidays.flush()
        row("`prime`", seconds("prime", "--holidays", holidays.name))
    with tempfile.NamedTemporaryFile("w") as jobs:
        jobs.write(f"{JOB}\n" * REPLAYED)
        jobs.flush()
        for language in ("python", "javascript"):
            for workload in ("one", "chain"):
                command = ("try", "--json", "--user", "alice", "--hooks", HERE / language / workload)
                row(f"`try`, {workload}, {language}", seconds(*command, "--", *JOB.split()))
                row(f"The same, {REPLAYED:,} jobs", seconds(*command, "--each", jobs.name, times=1))


if __name__ == "__main__":
    main()
