# hook: event=queuejob order=70
import pbs

e = pbs.event()
walltime = e.job.Resource_List["walltime"]
if walltime is not None:
    e.job.Resource_List["soft_walltime"] = pbs.duration(int(walltime) * 3 // 4)
e.accept()
