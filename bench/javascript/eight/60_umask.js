// hook: event=queuejob order=60
const e = pbs.event();
e.job.umask ??= 27;
e.job.Join_Path = pbs.join_path("oe");
