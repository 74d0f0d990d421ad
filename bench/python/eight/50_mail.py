# hook: event=queuejob order=50
import pbs

e = pbs.event()
if e.job.Mail_Users is None:
    e.job.Mail_Points = pbs.mail_points("n")
