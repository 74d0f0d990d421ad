# hook: event=queuejob,modifyjob order=900 enabled=false
"""Lets an account's users take turns, leaving Account_Name alone. The scheduler sorts on the resource "turn"."""

import pbs

e = pbs.event()
if e.type == pbs.MODIFYJOB and e.job.Resource_List["turn"] is not None:
    e.reject("A job's turn cannot be changed")
if e.type == pbs.QUEUEJOB or e.job.Account_Name is not None:
    user = e.requestor if e.type == pbs.QUEUEJOB else str(e.job_o.Job_Owner).rsplit("@", 1)[0]
    turns = [
        job.Resource_List["turn"] or 0
        for job in pbs.server().jobs()
        if job.job_state == pbs.JOB_STATE_QUEUED
        and job.Account_Name == e.job.Account_Name
        and str(job.Job_Owner).startswith(user + "@")
    ]
    e.job.Resource_List["turn"] = max(turns, default=0) + 1
