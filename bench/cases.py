#!/usr/bin/env python3
"""Times `pbshook test` on tables of submissions, on the built-in site and on a large snapshot. It needs no PBS."""

import json
import random
import shutil
import tempfile
from pathlib import Path

from commands import HERE, seconds
from table import heading, row

SAMPLES = HERE.parent / "sample-hooks"
RECORDED = HERE.parent / "hookhost/src/test/resources/recorded/version-1.snapshot"
HOOKS = ("require_walltime.py", "route_by_size.js", "route_by_size.yaml", "memory_tiers.py")
VNODES = 1000
JOBS = 10_000


def table(rows: int) -> str:
    rng = random.Random(rows)
    sizes = [(rng.randint(1, 9), rng.randint(1, 16)) for _ in range(rows)]
    return "".join(
        f"qsub -l select={chunks}:ncpus={ncpus},walltime=60 => queue={'workq' if chunks * ncpus <= 64 else 'large'}\n"
        for chunks, ncpus in sizes
    )


def large_snapshot() -> str:
    """The recorded one, with many copies of its vnode and of one of bob's jobs."""
    first, *objects = map(json.loads, RECORDED.read_text().splitlines())
    saved = {(each["kind"], each["name"]): each for each in objects}
    saved["vnode", "head"]["attributes"]["resources_available.ncpus"] = "64"
    objects = [saved["server", "head"], saved["queue", "workq"], {**saved["queue", "short"], "name": "large"}]
    objects += [{**saved["vnode", "head"], "name": f"n{i}"} for i in range(VNODES)]
    objects += [{**saved["job", "2.head"], "name": f"{i}.head"} for i in range(JOBS)]
    return "".join(json.dumps(each) + "\n" for each in [{**first, "objects": len(objects)}, *objects])


def main() -> None:
    seconds("--version", times=1)  # This builds, if need be.
    heading("`test`", "Seconds")
    row("The samples", seconds("test", SAMPLES))
    with tempfile.TemporaryDirectory() as name:
        hooks = Path(name)
        for file in HOOKS:
            shutil.copy(SAMPLES / file, hooks)
        for rows in (10_000, 1, 300):
            (hooks / "table.cases").write_text(table(rows))
            row(f"Three hooks, cases: {rows:,}", seconds("test", hooks, times=1 if rows > 300 else 3))
        (hooks / "site.snapshot").write_text(large_snapshot())
        row(
            f"The same on a snapshot of {VNODES:,} vnodes and {JOBS:,} jobs",
            seconds("test", hooks, "--site", hooks / "site.snapshot"),
        )


if __name__ == "__main__":
    main()
