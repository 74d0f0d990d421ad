# hook: event=queuejob,modifyjob,movejob,runjob,periodic order=910 freq=60 wake=load,prime
# hook: on_error=accept guard=modifyjob,movejob config=prime_qlist
"""Makes node tags follow the scheduler's prime-time calendar, and keeps long jobs off borrowed vnodes."""

import pbs
import pbshook

e = pbs.event()
if e.type == pbs.PERIODIC:
    done = pbshook.reconcile_tags()
    for warning in done["warnings"]:
        pbs.logmsg(pbs.LOG_WARNING, warning)
    if done["changed"]:
        period = "prime" if pbshook.is_prime() else "non-prime"
        pbs.logmsg(pbs.LOG_DEBUG, f"retagging {done['changed']} vnodes for {period} time")
    if done["changed"] or done["windows"]:
        pbs.server().scheduler_restart_cycle()
else:
    plan = pbshook.borrowing_plan()
    if plan["review"]:
        pbshook.wake()
    if plan["refusal"]:
        e.reject(plan["refusal"])
    for name, value in plan["resources"].items():
        e.job.Resource_List[name] = (pbs.select(value) if name == "select" else value) if value else None
