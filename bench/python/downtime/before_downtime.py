# hook: event=queuejob
import datetime
import logging

import pbs

DOWNTIMES = ["2031-03-04 08:00", "2031-09-02 08:00", "2032-03-02 08:00"]

log = logging.getLogger("downtime")
if not log.handlers:
    log.addHandler(logging.FileHandler("/dev/null"))
    log.setLevel(logging.INFO)

e = pbs.event()
now = datetime.datetime.now()
upcoming = min(t for t in (datetime.datetime.fromisoformat(d) for d in DOWNTIMES) if t > now)
end = now + datetime.timedelta(seconds=int(e.job.Resource_List["walltime"] or 0))
log.info("%s would end at %s", e.requestor, end.isoformat())
if end > upcoming:
    e.reject("The job would not end before the downtime of %s" % upcoming.strftime("%d %B"))
e.job.Variable_List["NEXT_DOWNTIME"] = upcoming.strftime("%Y-%m-%d")
e.accept()
