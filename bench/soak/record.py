# hook: event=jobobit order=3 alarm=5
"""Notes each end that it sees, and adds 1 to a fairshare entity that runs no jobs."""

import pbs
from pbshook import config, fairshare

job = pbs.event().job
with open(config()["ends"], "a") as file:
    file.write(f"{job.id}\n")
fairshare.add("ends", 1, why="soak", key=job.id)
