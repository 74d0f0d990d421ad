#!/usr/bin/env python3
"""Measures how fast a backlog of job ends is counted and drained. It needs no PBS, and touches none."""

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

from scratch import PBSHOOK, cpu_seconds

SEGMENT_BYTES = 8 << 20
PRELUDE = "# hook: event=jobobit\nimport pbs, pbshook\njob = pbs.event().job\n"
HOOKS = {
    "small": "if job.Exit_status != 0:\n    pbs.logmsg(pbs.LOG_DEBUG, job.id + ' failed')\n",
    "state.add": "pbshook.state.add('ends')\n",
}


def job_end(number: int) -> str:
    """Return a record as the forwarder writes it, of a plain job."""
    attributes = {
        **dict.fromkeys(("ctime", "mtime", "qtime", "etime", "stime", "obittime"), "1798891729"),
        **dict.fromkeys(("euser", "egroup", "Variable_List.PBS_O_LOGNAME"), "alice"),
        **dict.fromkeys(("queue", "Variable_List.PBS_O_QUEUE"), "workq"),
        **dict.fromkeys(("jobdir", "Variable_List.PBS_O_HOME", "Variable_List.PBS_O_WORKDIR"), "/home/alice"),
        **dict.fromkeys(("Resource_List.ncpus", "Resource_List.nodect", "resources_used.ncpus", "run_count"), "1"),
        **dict.fromkeys(("Resource_List.select", "schedselect"), "1:ncpus=1"),
        **dict.fromkeys(("Resource_List.walltime", "resources_used.walltime", "resources_used.cput"), "00:10:00"),
        **dict.fromkeys(("resources_used.mem", "resources_used.vmem"), "6936kb"),
        **dict.fromkeys(("Output_Path", "Error_Path"), f"head:/home/alice/STDIN.o{number}"),
        "Job_Name": "STDIN",
        "Job_Owner": "alice@head",
        "Exit_status": "0",
        "exec_host": "node1/0",
        "exec_vnode": "(node1:ncpus=1)",
        "comment": "Job run at Sat Jan 02 at 12:08 on (node1:ncpus=1)",
        "project": "_pbs_project_default",
        "Variable_List.PBS_O_PATH": "/opt/pbs/bin:/usr/local/bin:/usr/bin:/bin",
    }
    job = {"kind": "job", "name": f"{number}.head", "attributes": attributes}
    event = {"type": "jobobit", "requestor": "", "requestor_host": "", "objects": {"job": job}, "key": f"{number:032x}"}
    return "\n" + json.dumps({"version": 1, "event": event}, separators=(",", ":")) + "\n"


def fill(spool: Path, events: int) -> tuple[str, int]:
    """Return the last segment's name and size."""
    spool.mkdir(parents=True)
    per_segment = SEGMENT_BYTES // len(job_end(events))
    for index, first in enumerate(range(0, events, per_segment)):
        records = map(job_end, range(first, min(first + per_segment, events)))
        (spool / f"{index + 1:012}.jsonl").write_text("".join(records))
    os.sync()
    last = max(spool.iterdir())
    return last.name, last.stat().st_size


def position(spool: Path) -> tuple[str, int]:
    """Read the cursor, since asking `status` again and again would take a core from the hook."""
    file = spool / "cursor.json"
    if not file.exists():
        return "", 0
    cursor = json.loads(file.read_text())
    return cursor["segment"], cursor["offset"]


def processor_time(daemon: int) -> float:
    workers = subprocess.getoutput(f"pgrep -P {daemon} java").split()
    return sum(map(cpu_seconds, [str(daemon), *workers]))


def measure(home: Path, hook: str, events: int) -> str:
    (home / "hooks").mkdir()
    (home / "server_logs").mkdir()
    (home / "hooks/ends.py").write_text(PRELUDE + HOOKS[hook])
    # This PBS_EXEC has no libpbs, so no server is ever asked.
    (home / "pbs.conf").write_text(f"PBS_SERVER=head\nPBS_EXEC={home}\nPBS_HOME={home}\n")
    spool = home / "pbshook/spool"
    end = fill(spool, events)
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PBS_")}
    environment["PBS_CONF_FILE"] = str(home / "pbs.conf")

    def ask(*words: str) -> str:
        return subprocess.run([PBSHOOK, *words], env=environment, text=True, capture_output=True, check=False).stdout

    log = home / "log"
    with log.open("w") as output:
        command = [PBSHOOK, "serve", "--hooks", str(home / "hooks"), "--warm-up", "0"]
        daemon = subprocess.Popen(command, env=environment, stderr=output)
    try:
        while "serving 1 hooks" not in log.read_text():
            if daemon.poll() is not None:
                raise SystemExit(log.read_text())
            time.sleep(0.01)
        start, used = time.perf_counter(), processor_time(daemon.pid)
        first = json.loads(ask("status", "--json"))["backlog"]
        answered = time.perf_counter() - start
        while position(spool) != end:
            time.sleep(0.1)
        seconds, used = time.perf_counter() - start, processor_time(daemon.pid) - used
        if json.loads(ask("status", "--json"))["backlog"]:
            raise SystemExit("events are left: " + ask("status"))
        if hook == "state.add" and json.loads(ask("state", "ends", "--json"))["value"] != events:
            raise SystemExit("the hook's count is wrong: " + ask("state", "ends"))
    finally:
        daemon.terminate()
        daemon.wait()
    return f"| `{hook}` | {first:,} in {answered:.2f} s | {events / seconds:,.0f} | {1000 * used / events:.2f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=200_000)
    parser.add_argument("--hook", choices=HOOKS, action="append", help="default: all")
    parser.add_argument("--directory", default="/var/tmp", help="on the disk to measure (default: /var/tmp)")
    options = parser.parse_args()
    subprocess.run([PBSHOOK, "--version"], check=True, stdout=subprocess.DEVNULL)
    print("| Hook | First `status` | Events a second | Processor time for each, ms |\n|---|---|---|---|")
    for hook in options.hook or HOOKS:
        with tempfile.TemporaryDirectory(dir=options.directory) as home:
            print(measure(Path(home), hook, options.events), flush=True)


if __name__ == "__main__":
    main()
