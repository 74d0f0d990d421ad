// hook: event=queuejob
const e = pbs.event();
let idle = 0;
for (const v of pbs.server().vnodes()) {
  if (v.state === pbs.ND_FREE) idle += (v.resources_available.ncpus ?? 0) - (v.resources_assigned.ncpus ?? 0);
}
e.job.Variable_List.IDLE_CPUS = String(idle);
e.accept();
