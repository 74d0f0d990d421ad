# hook: event=queuejob order=30
import pbs

e = pbs.event()
for name in ("nodes", "ncpus", "mem"):
    if e.job.Resource_List[name] is not None:
        e.reject("Ask for %s inside -l select" % name)
