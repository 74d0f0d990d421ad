# hook: event=queuejob
import grp
import json
import pwd
import re
import sys
import traceback

import pbs


def debug(message):
    pbs.logmsg(pbs.EVENT_DEBUG3, "clean_environment: " + message)


try:
    e = pbs.event()
    j = e.job
    with open(pbs.hook_config_filename) as f:
        config = json.load(f)
    if e.requestor in config["exempt"]:
        e.accept()

    user = pwd.getpwnam(e.requestor)
    groups = [grp.getgrgid(user.pw_gid).gr_name] + [g.gr_name for g in grp.getgrall() if user.pw_name in g.gr_mem]
    debug("%s is in %s" % (user.pw_name, " ".join(groups)))
    if set(groups) & set(config["barred_groups"]):
        e.reject("Your account is suspended. Write to " + config["contact"])

    patterns = [re.compile(p) for p in config["blank"]]
    blanked, size = [], 0
    for name in list(j.Variable_List.keys()):
        value = str(j.Variable_List[name])
        size += len(name) + len(value)
        if any(p.match(name) for p in patterns):
            j.Variable_List[name] = "unset"
            blanked.append(name)
    if size > config["most_bytes"]:
        e.reject("The job's environment is too large; submit without -V")
    debug("blanked " + " ".join(sorted(blanked)))
    j.Variable_List["SCRATCH"] = "/scratch/%s/%s" % (groups[0], user.pw_name)
    j.Variable_List["SITE_BLANKED"] = str(len(blanked))
    e.accept()
except SystemExit:
    pass
except Exception:
    pbs.logmsg(pbs.LOG_ERROR, traceback.format_exc())
    e.reject("%s failed: %s" % (e.hook_name, sys.exc_info()[1]))
