# hook: event=queuejob order=40 config="{limit: count, users?: {ANY: count}}"
"""Limits how many jobs a user has waiting, in all queues together. An array counts as one."""

import pbs
import pbshook

WAITING = (pbs.JOB_STATE_QUEUED, pbs.JOB_STATE_HELD, pbs.JOB_STATE_WAITING, pbs.JOB_STATE_BEGUN)

e = pbs.event()
config = pbshook.config()
limit = int((config.get("users") or {}).get(e.requestor, config["limit"]))
owner = e.requestor + "@"
waiting = sum(job.job_state in WAITING and str(job.Job_Owner).startswith(owner) for job in pbs.server().jobs())
if waiting >= limit:
    e.reject(f"You have {waiting} jobs waiting, and the limit is {limit}")
