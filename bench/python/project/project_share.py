# hook: event=queuejob
from collections import Counter

import pbs

e = pbs.event()
server = pbs.server()
hours = Counter()
for job in server.queue(str(server.default_queue)).jobs():
    if job.job_state in (pbs.JOB_STATE_QUEUED, pbs.JOB_STATE_RUNNING) and not job.Rerunable is None:
        cpus, walltime = job.Resource_List.ncpus or 1, job.Resource_List.walltime or 0
        hours[str(job.Account_Name)] += cpus * int(walltime) / 3600.0
if hours[str(e.job.Account_Name)] > 100:
    e.job.Priority = -10
e.accept()
