"""Does what hooks commonly do, so that the binding and the standard library are compiled before the first event.

Compiled code is thrown away when it meets a new type of value, so this hook goes for variety. Its own functions are
not compiled, because their names have "warm_up" in them.
"""

import json
import os
import re
import time

import pbs
import pbshook

PATTERNS = (r"ncpus=(\d+)", r"(^|:)mem=", r"[A-Za-z][\w.+-]*$", r"^\d+", r"\s+", r"a|b", r"[:+]", r"=(.*)", r"x?")


def warm_up_values(job: pbs._job, turn: int) -> list[object]:
    names = ("Job_Name", "Account_Name", "Priority", "Rerunable", "Hold_Types", "umask", "interactive", "comment")
    seen: list[object] = [getattr(job, names[turn % 8]), getattr(job, names[turn % 7]), job.Mail_Users]
    resources = job.Resource_List
    for name in ("walltime", "mem", "ncpus", "place", "software")[turn % 3 :]:
        seen.append(str(resources[name]))
    seen.append(resources.select)
    pattern = PATTERNS[turn % len(PATTERNS)]
    found = re.search(pattern, str(resources["select"])) or re.match(pattern, "\xe9 1")
    seen.append(found and found.group(0))
    seen.append(pbs.size("2gb") + pbs.size(turn) > pbs.size("%dmb" % turn))  # noqa: UP031
    return seen


def warm_up_assignments(job: pbs._job, turn: int) -> None:
    job.Resource_List["select"] = pbs.select("+".join(str(job.Resource_List["select"]).split("+")[:2]))
    job.Resource_List["place"] = pbs.place("free")
    job.Resource_List["soft_walltime"] = pbs.duration(turn + 1)
    if turn % 2:
        job.project = str(job.Job_Name).lower().strip()
        job.Variable_List["TURN"] = str(turn)
    else:
        job.project = pbs.project("p")
        job.umask = 27
        job.Join_Path = pbs.join_path("oe")


def warm_up_cluster(event: "pbs._event") -> list[object]:
    server = pbs.server()
    longest = []
    for queue in server.queues():
        if queue.enabled and queue.resources_max["walltime"] is not None and queue.total_jobs is None:
            longest.append((int(pbs.duration(str(queue.resources_max["walltime"]))), queue.name))
    event.job.queue = server.queue(sorted(longest)[0][1])
    seen: list[object] = [str(event.job.queue), server.default_queue, min(longest), max(dict(longest))]
    for other in server.jobs():
        seen.append(other.euser == event.requestor and other.job_state == pbs.JOB_STATE_QUEUED)
    for vnode in server.vnodes():
        seen.append(vnode.resources_available["ncpus"] or vnode.state)
    return seen


def warm_up() -> None:
    event = pbs.event()
    turn = int(time.time() * 1e6) % 1000
    seen = warm_up_values(event.job, turn)
    warm_up_assignments(event.job, turn)
    if pbs.hook_config_filename and os.path.exists(pbs.hook_config_filename):
        with open(pbs.hook_config_filename) as file:
            seen.append(json.loads(file.read() + '{"users": {"a": [1, 2.5, true, null],\n "b": ["c"]}}'))
        seen.append(pbshook.config())
    else:
        seen += warm_up_cluster(event)
    pbs.logmsg(pbs.LOG_DEBUG, f"{event.hook_name} {event.type} {event.requestor_host}: {len(seen)}")
    event.accept()


warm_up()
