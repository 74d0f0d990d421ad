// hook: event=queuejob order=50
const e = pbs.event();
const queue = pbs.server().queue(String(e.job.queue));
let ncpus = 0;
for (const chunk of String(e.job.Resource_List.select).split("+")) {
  const parts = chunk.split(":");
  const count = /^\d+$/.test(parts[0]) ? Number(parts[0]) : 1;
  ncpus += count * Number(Object.fromEntries(parts.map((part) => part.split("="))).ncpus ?? 1);
}
const most = queue?.resources_max.ncpus ?? null;
if (most !== null && ncpus > most) e.reject(`Queue ${queue} takes at most ${most} cpus; this job asks for ${ncpus}`);
e.job.Variable_List.SITE_NCPUS = String(ncpus);
pbs.logmsg(pbs.LOG_DEBUG, `${e.requestor}: ${ncpus} cpus in ${queue}`);
e.accept();
