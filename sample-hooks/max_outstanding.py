# hook: event=queuejob,modifyjob,movejob,runjob,jobobit,periodic order=900 freq=60 wake=load
# hook: on_error=accept guard=modifyjob,movejob config=max_outstanding
"""Has the scheduler cap the cpu-hours that a user's running jobs and subjobs still have ahead of them."""

import pbs
import pbshook

e = pbs.event()
if e.type == pbs.PERIODIC:
    if changed := pbshook.reconcile_outstanding():
        pbs.logmsg(pbs.LOG_DEBUG, f"updating {changed} limits and job sizes")
        pbs.server().scheduler_restart_cycle()
else:
    plan = pbshook.outstanding_plan()
    if plan["review"]:
        pbshook.wake()
    if plan["refusal"]:
        e.reject(plan["refusal"])
    for name, value in plan["resources"].items():
        e.job.Resource_List[name] = value
