# hook: event=queuejob order=40
import pbs

e = pbs.event()
try:
    if e.job.project is None:
        e.job.project = str(e.job.Account_Name or "general")
    e.accept()
except SystemExit:
    pass
