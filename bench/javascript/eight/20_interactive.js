// hook: event=queuejob order=20
const e = pbs.event();
if (e.job.interactive && Number(e.job.Resource_List.walltime) > pbs.duration("08:00:00").seconds)
  e.reject("An interactive job may last 8 hours");
e.accept();
