// hook: event=queuejob
const e = pbs.event();
const server = pbs.server();
/** @type {Map<string, number>} */
const hours = new Map();
for (const job of server.queue(String(server.default_queue))?.jobs() ?? []) {
  if ((job.job_state === pbs.JOB_STATE_QUEUED || job.job_state === pbs.JOB_STATE_RUNNING) && job.Rerunable !== null) {
    const used = (Number(job.Resource_List.ncpus ?? 1) * Number(job.Resource_List.walltime ?? 0)) / 3600;
    hours.set(String(job.Account_Name), (hours.get(String(job.Account_Name)) ?? 0) + used);
  }
}
if ((hours.get(String(e.job.Account_Name)) ?? 0) > 100) e.job.Priority = -10;
e.accept();
