# hook: event=queuejob order=10
"""Refuses a job that names no walltime, without which the scheduler cannot backfill."""

import pbs

e = pbs.event()
if e.job.Resource_List["walltime"] is None:
    e.reject("Give a walltime, such as -l walltime=01:00:00")
