// hook: event=queuejob order=10
const e = pbs.event();
if (!/^[A-Za-z][\w.+-]{0,63}$/.test(String(e.job.Job_Name)))
  e.reject("A job's name must start with a letter, and have at most 64 characters");
