#!/usr/bin/env python3
"""Times submissions with the decision log off and on, with metrics, and with a hook that uses pbshook.state.

Run it as root on the server's host. It deletes the server's jobs and hooks, and adds to its decision log and state.
"""

import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import client
from scratch import PBSHOOK, Server, arguments
from table import heading, row

# Each setting's options of serve, and its hook.
SETTINGS = {
    "No decision log": (["--log-size", "0"], "pbs.event().accept()"),
    "Decision log": ([], "pbs.event().accept()"),
    "Decision log and metrics": (["--metrics", "0"], "pbs.event().accept()"),
    "`state.get`": ([], "pbshook.state.get('jobs')"),
    "`state.add`": ([], "pbshook.state.add('jobs')"),
}


def seconds(*words: str) -> float:
    started = time.perf_counter()
    subprocess.run([PBSHOOK, *words], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=False)
    return time.perf_counter() - started


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--requests", type=int, default=3000)
    options = parser.parse_args()

    server = Server(options.scratch_server, options.user)
    server.prepare(vnodes=0)
    heading("Setting", "Median ms", "Mean ms")
    for name, (serve_options, body) in SETTINGS.items():
        server.set_jobs(0)
        with tempfile.TemporaryDirectory() as directory:
            Path(directory, "benchmark.py").write_text(f"# hook: event=queuejob\nimport pbs, pbshook\n{body}\n")
            with server.hosted(Path(directory), *serve_options):
                times = client.timed(server.exec, server.user, client.Client.submit, options.requests, 60)
        row(name, statistics.median(times), statistics.mean(times))

    print()
    heading("Command", "Seconds")
    for command in (["log", "--job", server.run("qselect").split()[0]], ["log", "--user", "nobody"], ["state"]):
        row(f"`{' '.join(command[:2])}`", statistics.median(seconds(*command) for _ in range(3)))
    seconds("state", "benchmark", "--clear")
    server.set_jobs(0)


if __name__ == "__main__":
    main()
