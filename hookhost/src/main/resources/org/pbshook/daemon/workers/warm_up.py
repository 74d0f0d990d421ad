"""Does what hooks commonly do, so that the runtime has met it before the first real event."""

import json
import re

import pbs

event = pbs.event()
job = event.job
server = pbs.server()
resources = job.Resource_List
with open("/dev/null") as file:
    limits = json.loads(file.read() + '{"users": {"user": [1, 2.5, true, null], "b": ["c", "d", "e"]}, "mem": "2gb"}')

chunks = []
for chunk in str(resources["select"] or "1").split("+"):
    found = re.search(r"ncpus=(\d+)", chunk)
    settings = dict(part.split("=") for part in chunk.split(":") if "=" in part)
    if found and "mem" not in settings:
        chunk += f":mem={pbs.size(limits['mem']) + pbs.size(int(found.group(1)))}"
    chunks.append(chunk)
resources["select"] = pbs.select("+".join(chunks))
resources["place"] = pbs.place("free")

queues = sorted((int(pbs.duration(str(q.resources_max["walltime"]))), q.name) for q in server.queues() if q.enabled)
job.queue = server.queue(next(name for most, name in queues if int(resources["walltime"]) <= most))
job.project = str(job.Job_Name)
own = 0
for other in server.jobs():
    if other.euser == event.requestor and other.job_state == pbs.JOB_STATE_QUEUED:
        own += 1
job.Variable_List["OWN_JOBS"] = str(own)
largest = max(vnode.resources_available["ncpus"] or 0 for vnode in server.vnodes())
pbs.logmsg(pbs.LOG_DEBUG, f"{event.requestor}: {largest}")
event.accept()
