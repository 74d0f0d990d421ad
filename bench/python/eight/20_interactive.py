# hook: event=queuejob order=20
import pbs

e = pbs.event()
if e.job.interactive and e.job.Resource_List["walltime"] > pbs.duration("08:00:00"):
    e.reject("An interactive job may last 8 hours")
e.accept()
