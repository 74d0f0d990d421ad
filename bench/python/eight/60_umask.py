# hook: event=queuejob order=60
import pbs

e = pbs.event()
if e.job.umask is None:
    e.job.umask = 27
e.job.Join_Path = pbs.join_path("oe")
