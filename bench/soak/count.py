# hook: event=jobobit order=1
"""Needs state.db, which no other hook does, and notes each end that it has counted."""

import pbs
from pbshook import config, state

state.add("ends")
with open(config()["counted"], "a") as file:
    file.write(f"{pbs.event().job.id}\n")
