# hook: event=queuejob,modifyjob order=50 config=memory_tiers
"""Gives a chunk that names no memory its cpus' share of the smallest nodes that can hold it."""

import pbs
import pbshook

e = pbs.event()
plan = pbshook.memory_plan()
if plan["refusal"]:
    e.reject(plan["refusal"])
for name, value in plan["resources"].items():
    e.job.Resource_List[name] = {"select": pbs.select, "mem": pbs.size}.get(name, str)(value)
