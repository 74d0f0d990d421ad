# hook: event=jobobit enabled=false
"""When a run ends, gives its entity back what the scheduler charged for it."""

import pbs
from pbshook import fairshare

job = pbs.event().job
run = fairshare.charge(job)
if run and run.charged:
    why = f"refund for {job.id}" + (", estimated" if run.estimated else "")
    if fairshare.add(run.entity, -run.charged, why=why, key=run.key):
        pbs.logjobmsg(
            job.id, f"gave {run.charged:.10g} back to {run.entity}, who has {fairshare.usage(run.entity):.10g}"
        )
