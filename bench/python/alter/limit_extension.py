# hook: event=modifyjob
import configparser
import time

import pbs

e = pbs.event()
try:
    if e.requestor in ("PBS_Server", "Scheduler", "pbs_mom"):
        e.accept()
    config = configparser.ConfigParser()
    config.read(pbs.hook_config_filename)
    new, old = e.job, e.job_o
    asked = new.Resource_List["walltime"]
    if asked is None:
        e.accept()
    queue = old.queue.name
    rules = config[queue] if config.has_section(queue) else config["DEFAULT"]
    if rules["locked_comment"] in str(old.comment):
        e.reject("An administrator has locked this job")
    if old.job_state == pbs.JOB_STATE_RUNNING and time.time() - int(old.mtime) < rules.getint("pause_seconds"):
        e.reject("This job was changed a moment ago")
    most = int(old.Resource_List["walltime"]) * rules.getint("factor")
    if old.queue.resources_max["walltime"] is not None:
        most = min(most, int(pbs.duration(str(old.queue.resources_max["walltime"]))))
    if int(asked) > most:
        new.Resource_List["walltime"] = pbs.duration(most)
        pbs.logjobmsg(old.id, "%s asked for %s, and got %d seconds" % (e.requestor, asked, most))
    e.accept()
except SystemExit:
    pass
except Exception as error:
    e.reject("limit_extension failed: %r" % error)
