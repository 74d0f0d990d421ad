# hook: event=queuejob order=10
import re

import pbs

e = pbs.event()
if not re.match(r"[A-Za-z][\w.+-]{0,63}$", str(e.job.Job_Name)):
    e.reject("A job's name must start with a letter, and have at most 64 characters")
