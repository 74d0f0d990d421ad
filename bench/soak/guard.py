# hook: event=queuejob order=1
"""Leaves its mark on each job that it lets in."""

import pbs

event = pbs.event()
if str(event.job.Job_Name) == "refuse":
    event.reject("refused by policy")
event.job.Account_Name = "guarded"
