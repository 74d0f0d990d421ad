# hook: event=modifyjob
import pbs

e = pbs.event()
new, old = e.job.Resource_List["walltime"], e.job_o.Resource_List["walltime"]
if new is not None and new > old:
    waited = [int(job.eligible_time or 0) for job in pbs.server().jobs() if job.euser == e.job_o.euser]
    if max(waited) > 86400:
        e.reject("You have jobs that have waited for a day; submit a new job instead")
e.accept()
