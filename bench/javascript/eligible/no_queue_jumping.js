// hook: event=modifyjob
const e = pbs.event();
const [now, old] = [e.job.Resource_List.walltime, e.job_o.Resource_List.walltime];
if (now !== null && Number(now) > Number(old)) {
  const own = pbs
    .server()
    .jobs()
    .filter((job) => job.euser === e.job_o.euser);
  if (own.some((job) => Number(job.eligible_time ?? 0) > 86400)) {
    e.reject("You have jobs that have waited for a day; submit a new job instead");
  }
}
e.accept();
