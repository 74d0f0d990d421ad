# hook: event=jobobit enabled=false config="{weights?: {ANY: number}}"
"""Charges the tails and the short jobs that the scheduler missed, and weights each run by its queue."""

import pbs
import pbshook
from pbshook import fairshare

job = pbs.event().job
weights = (pbshook.config() or {}).get("weights") or {}
if any(weight < 0 for weight in weights.values()):
    raise ValueError("a weight cannot be negative")
weight = float(weights.get(str(job.queue), 1))
run = fairshare.charge(job)
if run and (owed := weight * (run.charged + run.missed) - run.charged):
    why = f"{job.id} in {job.queue} at weight {weight:g}" + (", estimated" if run.estimated else "")
    fairshare.add(run.entity, owed, why=why, key=run.key)
