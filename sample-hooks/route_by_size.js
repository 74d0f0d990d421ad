// hook: event=queuejob,modifyjob,movejob order=20 config="{routes: [{queue: name, max_ncpus?: count}]}"
// Sends a job that names no queue to the first one that takes its size, and keeps jobs out of the other listed queues.

/** @type {{queue: string, max_ncpus?: number}[]} */
const routes = pbshook.config().routes;
const e = pbs.event();
const queue = String((e.type === pbs.MODIFYJOB ? e.job_o : e.job).queue).split("@")[0];
const ncpus =
  e.type === pbs.MOVEJOB
    ? Number(e.job.Resource_List.ncpus)
    : pbshook.chunks().reduce((sum, chunk) => sum + chunk.count * chunk.ncpus, 0);

if (ncpus > 0 && (queue === "" || routes.some((route) => route.queue === queue))) {
  const right = routes.find((route) => ncpus <= (route.max_ncpus ?? Infinity))?.queue;
  if (right === undefined) {
    e.reject(`No queue takes a job of ${ncpus} cpus`);
  } else if (queue === "") {
    e.job.queue =
      pbs.server().queue(right) ?? e.reject(`A job of ${ncpus} cpus belongs in ${right}, which does not exist`);
  } else if (queue !== right) {
    e.reject(`A job of ${ncpus} cpus belongs in ${right}, not in ${queue}`);
  }
}
