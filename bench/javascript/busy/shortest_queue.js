// hook: event=queuejob
const e = pbs.event();
const queues = pbs
  .server()
  .queues()
  .filter((q) => q.enabled);
e.job.Variable_List.SHORTEST_QUEUE = queues.reduce((a, b) =>
  Number(b.total_jobs) < Number(a.total_jobs) ? b : a,
).name;
e.accept();
