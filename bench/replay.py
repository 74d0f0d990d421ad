#!/usr/bin/env python3
"""Times `pbshook replay` on made-up logs of two lengths, with its peak memory. It needs no PBS."""

import heapq
import json
import os
import random
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from table import heading, row

HERE = Path(__file__).resolve().parent
PBSHOOK = str(HERE.parent / "pbshook")


def record(moment: int, kind: str, job: int, text: str) -> str:
    return f"{time.strftime('%m/%d/%Y %H:%M:%S', time.localtime(moment))};{kind};{job}.head;{text}\n"


def log(jobs: int) -> Iterator[str]:
    """Yield the Q, S and E records of a site that has about 1,800 jobs at a time."""
    rand = random.Random(1)
    now = 1_798_761_600
    due: list[tuple[int, str]] = []
    for job in range(jobs):
        now += rand.randrange(5)
        while due and due[0][0] <= now:
            yield heapq.heappop(due)[1]
        start = now + 1 + int(rand.expovariate(1 / 1200))
        end = start + 1 + int(rand.expovariate(1 / 2400))
        cpus, mem = rand.choice((1, 4, 16, 32)), rand.randrange(1, 64)
        chunk, node = f"ncpus={cpus}:mem={mem}gb", f"n{rand.randrange(1000)}"
        head = (
            f'user=user{rand.randrange(500)} group=staff account="software" project=_pbs_project_default'
            f" jobname=job{job} queue=workq ctime={now} qtime={now} etime={now}"
        )
        request = (
            f"Resource_List.mem={mem}gb Resource_List.ncpus={cpus} Resource_List.nodect=1 Resource_List.place=free"
            f" Resource_List.select=1:{chunk} Resource_List.walltime={rand.randrange(1, 49):02}:00:00 "
        )
        run = f"{head} start={start} exec_host={node}/0 exec_vnode=({node}:{chunk}) {request}"
        used = time.strftime("%H:%M:%S", time.gmtime(end - start))
        ending = (
            f"session=1 end={end} Exit_status=0 resources_used.cpupercent=99 resources_used.cput={used}"
            f" resources_used.mem=1024kb resources_used.ncpus={cpus} resources_used.walltime={used} run_count=1"
        )
        yield record(now, "Q", job, f"{head} {request}")
        heapq.heappush(due, (start, record(start, "S", job, run)))
        heapq.heappush(due, (end, record(end, "E", job, run + ending)))
    yield from (line for _, line in sorted(due))


def measure(hooks: Path, file: str, jobs: int) -> tuple[int, int]:
    """Return jobs a second from start to exit, and megabytes."""
    start = time.perf_counter()
    with tempfile.TemporaryFile() as output:
        command = [PBSHOOK, "replay", "--json", "--hooks", str(hooks), file]
        usage = os.wait4(subprocess.Popen(command, stdout=output, stderr=subprocess.DEVNULL).pid, 0)[2]
        seconds = time.perf_counter() - start
        output.seek(0)
        summary = json.load(output)
    if summary["jobs"] != jobs or summary["failures"] or summary["unreadable"]:
        raise SystemExit(f"the replay went wrong: {str(summary)[:1000]}")
    return round(jobs / seconds), usage.ru_maxrss >> 10


def main() -> None:
    subprocess.check_output([PBSHOOK, "--version"])  # This builds, if need be.
    heading("Jobs", "Hooks", "Jobs a second", "Peak MB")
    for jobs in (100_000, 1_000_000):
        with tempfile.NamedTemporaryFile("w") as file:
            file.writelines(log(jobs))
            file.flush()
            for language in ("python", "javascript"):
                row(f"{jobs:,}", f"one, {language}", *measure(HERE / language / "one", file.name, jobs))


if __name__ == "__main__":
    main()
