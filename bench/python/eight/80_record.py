# hook: event=queuejob order=80
import pbs

e = pbs.event()
resources = e.job.Resource_List
pbs.logmsg(pbs.LOG_DEBUG, f"{e.requestor}@{e.requestor_host} asks for {resources['select']} for {resources['walltime']}")
