// hook: event=queuejob order=40
const e = pbs.event();
e.job.project ??= e.job.Account_Name ?? "general";
e.accept();
