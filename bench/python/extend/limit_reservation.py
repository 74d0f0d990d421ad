# hook: event=modifyresv
import json
import time

import pbs

try:
    e = pbs.event()
    with open(pbs.hook_config_filename) as f:
        config = json.load(f)
    new, old = e.resv, e.resv_o
    if e.requestor in config["administrators"] or new.reserve_duration is None:
        e.accept()
    if int(old.reserve_start) - time.time() < config["notice_seconds"]:
        e.reject("It is too late to change %s" % old.resvid)
    nodes = [part.strip("()").split(":")[0] for part in str(old.resv_nodes).split("+")]
    cpus = sum(pbs.server().vnode(name).resources_available["ncpus"] for name in nodes)
    extra = (int(new.reserve_duration) - int(old.reserve_duration)) * cpus // 3600
    pbs.logmsg(pbs.LOG_DEBUG, "%s wants %d more core hours for %s" % (e.requestor, extra, old.resvid))
    if extra > config["most_extra_core_hours"]:
        e.reject("An extension by %d core hours needs approval" % extra)
    e.accept()
except SystemExit:
    pass
