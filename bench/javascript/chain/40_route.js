// hook: event=queuejob order=40
const e = pbs.event();
if (e.job.queue === "") {
  const walltime = e.job.Resource_List.walltime;
  const fitting = pbs
    .server()
    .queues()
    .filter((q) => q.enabled && q.resources_max.walltime !== null)
    .map((q) => ({ name: q.name, most: Number(q.resources_max.walltime) }))
    .sort((a, b) => a.most - b.most)
    .find((q) => Number(walltime) <= q.most);
  if (fitting) e.job.queue = pbs.server().queue(fitting.name);
  else e.reject(`No queue takes a walltime of ${walltime}`);
}
e.accept();
