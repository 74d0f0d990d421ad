#!/usr/bin/env python3
"""Times pbshook fs against pbsfs, and a job's end with a refund hook against a native one that runs pbsfs.

Run it as root on the server's host. It deletes the server's jobs and hooks, and needs a MoM on that host.
"""

import os
import statistics
import struct
import subprocess
import tempfile
import time
from pathlib import Path

import client
from scratch import PBSHOOK, Server, arguments
from table import heading, row

HERE = Path(__file__).resolve().parent
GROUP_SIZE = 100
MOST_FOR_PBSFS = 10_000  # Its time grows with the square.


def plant(home: Path, entities: int) -> None:
    """Make a sched_priv with groups of users, each of whom has usage."""
    directory = home / "sched_priv"
    directory.mkdir(exist_ok=True)
    lines = [f"g{i} {i} root 10" for i in range(entities // GROUP_SIZE)]
    lines += [f"u{i} {i} g{i // GROUP_SIZE} 10" for i in range(entities)]
    (directory / "resource_group").write_text("\n".join(lines) + "\n")
    records = b"".join(struct.pack("56sd", f"u{i}".encode(), 2.5 + i) for i in range(entities))
    (directory / "usage").write_bytes(struct.pack("16sdq", b"PBS_MAG!", 2, int(time.time())) + records)


def time_reading(server: Server, sizes: list[int], rounds: int) -> None:
    heading("Entities", "`pbshook fs -g`, ms", "`pbsfs -g`, ms")
    for entities in sizes:
        commands = [[PBSHOOK, "fs"], [f"{server.exec}/sbin/pbsfs"]][: 2 if entities <= MOST_FOR_PBSFS else 1]
        times: list[list[float]] = [[] for _ in commands]
        outputs = set()
        with tempfile.TemporaryDirectory() as home:
            plant(Path(home), entities)
            Path(home, "sched_priv/sched_config").write_text(Path(server.exec, "etc/pbs_sched_config").read_text())
            for _ in range(rounds):
                for command, each in zip(commands, times, strict=True):
                    start = time.perf_counter()
                    outputs.add(subprocess.check_output([*command, "-g", "u7"], env={**os.environ, "PBS_HOME": home}))
                    each.append((time.perf_counter() - start) * 1000)
        if len(outputs) != 1:
            raise SystemExit(f"the outputs differ: {outputs}")
        row(f"{entities:,}", *(statistics.median(each) for each in times))


def time_ends(server: Server, count: int) -> float:
    """The median time to force a running job's deletion, which runs jobobit hooks before the next request is read."""
    for _ in range(count):
        server.run("qsub", "-f", "-m", "n", "--", "/bin/sleep", "900", user=server.user)
    while server.run("qstat", "-f").count("resources_used.walltime") < count:
        server.qmgr("set server scheduling = true")
        time.sleep(1)
    server.qmgr("set server scheduling = false")
    pbs = client.Client(server.exec)
    times = []
    for job in server.run("qselect").split():
        # The MoM and the daemon finish with one job before the next is timed.
        time.sleep(0.1)
        begun = time.perf_counter()
        pbs.check(pbs.library.pbs_deljob(pbs.connection, job.encode(), b"force") == 0)
        pbs.library.pbs_deljob(pbs.connection, b"9999999", None)
        times.append((time.perf_counter() - begun) * 1000)
    pbs.library.pbs_disconnect(pbs.connection)
    return statistics.median(times)


def compare_ends(server: Server, count: int) -> None:
    server.delete_hooks()
    server.set_jobs(0)
    server.qmgr(f"set server scheduling = false\nset node {server.name} resources_available.ncpus = {count}")
    bare = time_ends(server, count)
    with tempfile.TemporaryDirectory() as hooks:
        Path(hooks, "empty.py").write_text("# hook: event=jobobit\n")
        with server.native(Path(hooks)):
            empty = time_ends(server, count) - bare
    with server.native(HERE / "fairshare"):
        native = time_ends(server, count) - bare
    with tempfile.TemporaryDirectory() as hooks:
        sample = (HERE.parent / "sample-hooks/refund_at_end.py").read_text()
        Path(hooks, "refund_at_end.py").write_text(sample.replace(" enabled=false", ""))
        with server.hosted(Path(hooks)):
            hosted = time_ends(server, count) - bare
    print(f"\nA job's end takes {bare:.2f} ms with no hook. The native hook adds {native:.2f} ms,", end=" ")
    print(f"and refund_at_end {hosted:.2f} ms: {native / hosted:.1f} times less.")
    print(f"An empty native hook adds {empty:.2f} ms.")


def main() -> None:
    parser = arguments(f"{__doc__} The user must be declared in resource_group.")
    parser.add_argument("--entities", type=int, nargs="*", default=[1000, 10_000, 30_000, 100_000])
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--jobs", type=int, default=100)
    options = parser.parse_args()
    server = Server(options.scratch_server, options.user)
    subprocess.check_output([PBSHOOK, "fs", "-g", options.user])
    time_reading(server, options.entities, options.rounds)
    if options.jobs:
        compare_ends(server, options.jobs)


if __name__ == "__main__":
    main()
