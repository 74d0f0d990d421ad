# hook: event=queuejob
import pbs

e = pbs.event()
directory = e.job.Variable_List["PBS_O_WORKDIR"]
others = sum(1 for job in pbs.server().jobs() if job.Variable_List.get("PBS_O_WORKDIR") == directory)
e.job.Variable_List["JOBS_IN_DIRECTORY"] = str(others)
e.accept()
