# hook: event=queuejob order=3
"""Scans every job, and fails unless it sees all that wait in the queue named stock."""

import pbs
from pbshook import config

if str(pbs.event().job.Job_Name) == "run":
    seen = sum(1 for _ in pbs.server().queue("stock").jobs())
    if seen != config()["stock"]:
        raise AssertionError(f"saw {seen} jobs in stock")
