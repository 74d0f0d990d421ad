// hook: event=queuejob order=10
const e = pbs.event();
if (e.job.Resource_List.walltime === null) e.reject("Give a walltime: -l walltime=HH:MM:SS");
e.accept();
