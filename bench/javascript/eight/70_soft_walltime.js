// hook: event=queuejob order=70
const e = pbs.event();
const walltime = e.job.Resource_List.walltime;
if (walltime !== null) e.job.Resource_List.soft_walltime = pbs.duration(Math.floor((walltime.seconds * 3) / 4));
e.accept();
