# hook: event=periodic,runjob freq=60 wake=load,prime on_error=accept config=prime_qlist
"""Makes node tags follow the scheduler's prime-time calendar."""

import pbs
import pbshook

e = pbs.event()
if e.type == pbs.RUNJOB:
    refusal = pbshook.borrowing_refusal()
    if refusal:
        e.reject(refusal)
else:
    done = pbshook.reconcile_tags()
    for warning in done["warnings"]:
        pbs.logmsg(pbs.LOG_WARNING, warning)
    if done["changed"]:
        period = "prime" if pbshook.is_prime() else "non-prime"
        pbs.logmsg(pbs.LOG_DEBUG, f"retagging {done['changed']} vnodes for {period} time")
        pbs.server().scheduler_restart_cycle()
