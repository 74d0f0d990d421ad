// hook: event=queuejob
const BUDGET_HOURS = 5000000;

const e = pbs.event();
let used = 0;
let committed = 0;
for (const job of pbs.server().jobs()) {
  if (job.job_state !== pbs.JOB_STATE_RUNNING || String(job.Job_Owner).split("@")[0] !== e.requestor) continue;
  const ncpus = job.Resource_List.ncpus ?? 1;
  used += ncpus * Number(job.resources_used.walltime);
  committed += ncpus * Number(job.Resource_List.walltime);
}
if (committed - used > BUDGET_HOURS * 3600)
  e.reject(`Your running jobs still need ${Math.floor((committed - used) / 3600)} core hours`);
e.job.Variable_List.CORE_SECONDS_USED = String(used);
e.job.Variable_List.CORE_SECONDS_COMMITTED = String(committed);
e.accept();
