# hook: event=queuejob order=90 config="{jobs: count, seconds: count}"
"""Stops a runaway loop of qsub: a user may submit so many jobs in so many seconds."""

import time

import pbs
import pbshook

e = pbs.event()
config = pbshook.config()
now = int(time.time())


def count(window: list[int]) -> list[int]:
    end, jobs = window
    return [end, jobs + 1] if now < end else [now + int(config["seconds"]), 1]


end, jobs = pbshook.state.update(e.requestor, count, default=[0, 0])
if jobs > int(config["jobs"]):
    e.reject(f"You may submit {config['jobs']} jobs in {config['seconds']} s. Try again in {end - now} s, or use -J")
