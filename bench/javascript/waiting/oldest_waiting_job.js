// hook: event=queuejob
const e = pbs.event();
let oldest = Date.now() / 1000;
for (const job of pbs.server().jobs()) {
  if (job.depend === null) oldest = Math.min(oldest, Number(job.qtime));
}
e.job.Variable_List.LONGEST_WAIT = String(Math.trunc(Date.now() / 1000 - oldest));
e.accept();
