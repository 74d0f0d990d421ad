# hook: event=queuejob
import pbs

BUDGET_HOURS = 5000000


def seconds(value):
    return 0 if value is None else int(pbs.duration(str(value)))


try:
    e = pbs.event()
    used = committed = 0
    for job in pbs.server().jobs():
        if job.job_state != pbs.JOB_STATE_RUNNING or str(job.Job_Owner).split("@")[0] != e.requestor:
            continue
        ncpus = int(job.Resource_List["ncpus"] or 1)
        used += ncpus * seconds(job.resources_used["walltime"])
        committed += ncpus * seconds(job.Resource_List["walltime"])
    if committed - used > BUDGET_HOURS * 3600:
        e.reject("Your running jobs still need %d core hours" % ((committed - used) // 3600))
    e.job.Variable_List["CORE_SECONDS_USED"] = str(used)
    e.job.Variable_List["CORE_SECONDS_COMMITTED"] = str(committed)
    e.accept()
except SystemExit:
    pass
