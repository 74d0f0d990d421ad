// Does what hooks commonly do, so that the runtime has met it before the first real event.
const e = pbs.event();
const job = e.job;
const server = pbs.server();
const resources = job.Resource_List;
const limits = JSON.parse('{"users": {"user": [1, 2.5, true, null]}, "mem": "2gb"}');

resources.select = String(resources.select ?? "1")
  .split("+")
  .map((chunk) => (/(^|:)mem=/.test(chunk) ? chunk : `${chunk}:mem=${pbs.size(limits.mem).plus(1)}`))
  .join("+");
resources.place = "free";

const fitting = server
  .queues()
  .filter((q) => q.enabled && Number(resources.walltime) <= Number(q.resources_max.walltime));
job.queue = fitting[0];
job.project = job.Job_Name;
let own = 0;
for (const other of server.jobs()) {
  if (other.euser === e.requestor && other.job_state === pbs.JOB_STATE_QUEUED) own += 1;
}
job.Variable_List.OWN_JOBS = String(own);
console.log(e.requestor, Math.max(...server.vnodes().map((vnode) => Number(vnode.resources_available.ncpus))));
e.accept();
