# hook: event=periodic,queuejob,modifyjob,movejob freq=60 wake=load,prime on_error=accept config=guaranteed_share
"""Keeps the server's soft limits at each user's guaranteed share. The scheduler preempts what is borrowed beyond it."""

import pbs
import pbshook

if pbs.event().type == pbs.PERIODIC:
    changed = pbshook.reconcile_soft_limits()
    for attribute, limits in changed.items():
        pbs.logmsg(pbs.LOG_DEBUG, f"setting {attribute} to {limits}")
    if changed:
        pbs.server().scheduler_restart_cycle()
elif pbshook.config()["share"] == "equal":
    # The job may be a newcomer's.
    pbshook.wake()
