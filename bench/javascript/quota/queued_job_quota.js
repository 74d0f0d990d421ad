// hook: event=queuejob
const LIMIT = 100000;

const e = pbs.event();
let queued = 0;
for (const job of pbs.server().jobs()) {
  if (job.euser === e.requestor && job.job_state === pbs.JOB_STATE_QUEUED) queued += 1;
}
if (queued >= LIMIT) e.reject(`You have ${queued} jobs queued; the limit is ${LIMIT}`);
e.accept();
