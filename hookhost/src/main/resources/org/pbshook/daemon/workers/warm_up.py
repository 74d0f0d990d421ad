"""Does what hooks commonly do, so that the JVM has compiled those parts of the interpreter before the first event."""

import json
import os
import re
import sys
import time

import pbs


class Chunk:
    def __init__(self, text: str) -> None:
        parts = text.split(":")
        self.count = int(parts[0]) if parts[0].isdigit() else 1
        self.settings = dict(part.split("=", 1) for part in parts if "=" in part)

    def __str__(self) -> str:
        return ":".join([str(self.count)] + ["%s=%s" % setting for setting in self.settings.items()])  # noqa: UP031


def log(*words: object, level: int = pbs.LOG_DEBUG) -> None:
    pbs.logmsg(level, "{}: {}".format(event.hook_name, " ".join(map(str, words))))


try:
    event = pbs.event()
    job = event.job
    server = pbs.server()
    resources = job.Resource_List
    if "/nowhere" in sys.path or os.path.exists(os.path.join("/nowhere", event.requestor)):
        event.reject("never")
    with open("/dev/null") as file:
        limits = json.loads(file.read() + '{"users": {"user": [1, 2.5, true, null], "b": ["c", "d"]}, "mem": "2gb"}')

    chunks = [Chunk(text) for text in str(resources["select"] or "1").split("+")]
    for chunk in chunks:
        found = re.search(r"ncpus=(\d+)", str(chunk))
        if found and not re.match(r"[0-9]+:mem", str(chunk)) and pbs.size(limits["mem"]) > pbs.size("1gb"):
            chunk.settings["mem"] = f"{pbs.size(limits['mem']) + pbs.size(int(found.group(1)))}"
    resources["select"] = pbs.select("+".join(map(str, chunks)))
    if resources["place"] is None and event.type in (pbs.QUEUEJOB, pbs.MODIFYJOB):
        resources["place"] = pbs.place("free")

    longest = {queue.name: queue.resources_max["walltime"] for queue in server.queues() if queue.enabled}
    fitting = sorted((int(pbs.duration(str(most))), name) for name, most in longest.items() if most is not None)
    job.queue = server.queue(min(fitting, key=lambda pair: pair[0] - int(resources["walltime"]) * 3 // 4)[1])
    job.project = str(job.Job_Name).lower().strip()[:8]
    own = 0
    for other in server.jobs():
        if other.euser == event.requestor and other.job_state == pbs.JOB_STATE_QUEUED:
            own += 1
    if not any(name.startswith("OWN") for name in job.Variable_List):
        job.Variable_List["OWN_JOBS"] = str(own)
    largest = max(vnode.resources_available["ncpus"] or 0 for vnode in server.vnodes())
    log(event.requestor, largest, len(set(limits["users"].get("b", []))), time.time() / 3600)
    event.accept()
except SystemExit:
    pass
