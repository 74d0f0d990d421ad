# hook: event=queuejob,modifyjob order=10
"""Refuses a job that names no walltime, without which the scheduler cannot backfill."""

import pbs

e = pbs.event()
walltime = e.job.Resource_List["walltime"]
# A qalter holds only what it changes, and a shrink-to-fit job gets its walltime from the scheduler.
may_leave_it_out = e.type == pbs.MODIFYJOB or e.job.Resource_List["min_walltime"] is not None
if not walltime and not (walltime is None and may_leave_it_out):
    e.reject("Give a walltime, such as -l walltime=01:00:00")
