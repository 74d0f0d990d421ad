// hook: event=movejob
const BUSY_ABOVE = 50;

/** @param {pbs.Server | pbs.Queue} owner */
function counts(owner) {
  const pairs = String(owner.state_count)
    .trim()
    .split(/\s+/)
    .map((pair) => pair.split(":"));
  return Object.fromEntries(pairs.map(([state, n]) => [state, Number(n)]));
}

const e = pbs.event();
const s = pbs.server();
const target = s.queue(String(e.job.queue)) ?? e.accept();
if (e.requestor === "root" || target.name === e.src_queue.name) e.accept();
if (target.acl_user_enable && !String(target.acl_users).split(",").includes(e.requestor))
  e.reject(`You may not use ${target.name}`);
const running = counts(s).Running;
if (running > BUSY_ABOVE && counts(target).Queued < counts(e.src_queue).Queued && Number(s.total_jobs) > running) {
  e.reject(`Jobs stay in their queues while ${running} jobs run on ${s.resources_assigned.ncpus} cpus`);
}
e.accept();
