# hook: event=runjob,queuejob,modifyjob order=60 on_error=accept config=max_outstanding
"""Caps the cpu-hours that a user's running jobs still have ahead of them. A job over the cap waits in its queue."""

import pbs
import pbshook

e = pbs.event()
if e.type == pbs.RUNJOB:
    if refusal := pbshook.outstanding_refusal():
        e.reject(refusal)
# PBS retries a refused subjob without pause, so an array is limited beforehand.
elif (limit := pbshook.subjob_limit()) == 0:
    e.reject("Each subjob has more cpu-hours than you may have outstanding; ask for less")
elif limit:
    e.job.max_run_subjobs = limit
