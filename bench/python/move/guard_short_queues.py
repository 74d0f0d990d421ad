# hook: event=movejob
import sys

import pbs

BUSY_ABOVE = 50


def counts(owner):
    return {state: int(n) for state, n in (pair.split(":") for pair in str(owner.state_count).split())}


try:
    e = pbs.event()
    s = pbs.server()
    target = s.queue(str(e.job.queue))
    if e.requestor == "root" or target.name == e.src_queue.name:
        e.accept()
    if target.acl_user_enable and e.requestor not in str(target.acl_users).split(","):
        e.reject("You may not use " + target.name)
    running = counts(s)["Running"]
    if running > BUSY_ABOVE and counts(target)["Queued"] < counts(e.src_queue)["Queued"] and s.total_jobs > running:
        e.reject("Jobs stay in their queues while %d jobs run on %s cpus" % (running, s.resources_assigned["ncpus"]))
    e.accept()
except SystemExit:
    pass
except:
    e.reject("%s failed with %s" % (e.hook_name, sys.exc_info()[:2]))
