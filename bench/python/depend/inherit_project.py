# hook: event=postqueuejob
import logging

import pbs


class ServerLog(logging.Handler):
    def emit(self, record):
        pbs.logmsg(pbs.LOG_DEBUG, self.format(record))


log = logging.getLogger("inherit_project")
handler = ServerLog()
handler.setFormatter(logging.Formatter("%(name)s %(levelname)s %(message)s"))
log.handlers = [handler]  # The logger outlives a run, and an earlier run's handler has lost its globals.
log.setLevel(logging.INFO)

try:
    e = pbs.event()
    s = pbs.server()
    parents = []
    for clause in str(e.job.depend or "").split(","):
        for name in clause.split(":")[1:]:
            parent = s.job(name.split("@")[0])
            if parent is not None:
                log.debug("%s is in state %s: %s", parent.id, parent.job_state, parent.comment)
                parents.append(parent)
    if parents:
        latest = max(parents, key=lambda parent: int(parent.mtime))
        e.job.project = "%s-%d" % (latest.Account_Name, len(parents))
        log.info("%s follows %d jobs in %s", e.job.id, len(parents), latest.queue)
    e.accept()
except SystemExit:
    pass
except Exception:
    log.exception("failed")
