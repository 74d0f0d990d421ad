# hook: event=queuejob,movejob order=25 config="{queues: {ANY: [text]}}"
"""Keeps a queue for the members of some Unix groups, whether primary or supplementary."""

import grp
import os
import pwd

import pbs
import pbshook


def is_member(user: str, group: str) -> bool:
    try:
        return grp.getgrnam(group).gr_gid in os.getgrouplist(user, pwd.getpwnam(user).pw_gid)
    except KeyError:
        return False


e = pbs.event()
queue = str(e.job.queue).split("@")[0] or str(pbs.server().default_queue)
owner = e.requestor if e.type == pbs.QUEUEJOB else str(e.job.Job_Owner).rsplit("@", 1)[0]
groups = (pbshook.config()["queues"] or {}).get(queue)
if groups is not None and not any(is_member(owner, str(group)) for group in groups):
    e.reject(f"Queue {queue} is for members of {' or '.join(map(str, groups))}, which {owner} is not")
