# hook: event=queuejob,modifyjob,movejob,runjob,jobobit order=950 config=allocations
"""Reserves each job's cpu-hours from its project's grants, and charges what its runs use."""

import pbs
import pbshook
from pbshook import allocations

e = pbs.event()


def refuse(message: str) -> None:
    if e.type == pbs.RUNJOB and not e.job.array_id:
        # The scheduler would otherwise try the job again in every cycle.
        e.job.Execution_Time = allocations.defer()
    e.reject(message)


if e.type == pbs.JOBOBIT:
    allocations.settle()
elif job := allocations.request():
    if not job.has_grant:
        if job.is_new and pbshook.config().get("require_grant"):
            option = "-A" if pbshook.config().get("project_from") == "account" else "-P"
            refuse(f"Name a project that has a grant of cpu-hours, with {option}. pbshook share lists yours.")
    elif not job.is_member:
        refuse(f"{job.user} is not a member of project {job.project}. pbshook share lists your projects.")
    elif job.hours is None:
        refuse(f"Project {job.project} counts cpu-hours, so give the job a walltime, such as -l walltime=04:00:00")
    elif shortfall := allocations.reserve():
        refuse(shortfall)
