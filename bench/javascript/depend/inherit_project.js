// hook: event=postqueuejob
const e = pbs.event();
const s = pbs.server();
const parents = [];
for (const clause of (e.job.depend ?? "").split(",")) {
  for (const name of clause.split(":").slice(1)) {
    const parent = s.job(name.split("@")[0]);
    if (parent !== null) {
      pbs.logmsg(pbs.EVENT_DEBUG4, `${parent.id} is in state ${parent.job_state}: ${parent.comment}`);
      parents.push(parent);
    }
  }
}
if (parents.length > 0) {
  const latest = parents.reduce((a, b) => (Number(b.mtime) > Number(a.mtime) ? b : a));
  e.job.project = `${latest.Account_Name}-${parents.length}`;
  pbs.logmsg(pbs.LOG_DEBUG, `inherit_project INFO ${e.job.id} follows ${parents.length} jobs in ${latest.queue}`);
}
e.accept();
