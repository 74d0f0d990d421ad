// hook: event=modifyjob
const e = pbs.event();
if (["PBS_Server", "Scheduler", "pbs_mom"].includes(e.requestor)) e.accept();
const config = pbshook.config();
const old = e.job_o;
const asked = e.job.Resource_List.walltime ?? e.accept();
const queue = old.queue || e.accept();
const rules = { ...config.default, ...config[queue.name] };
if (String(old.comment).includes(rules.locked_comment)) e.reject("An administrator has locked this job");
if (old.job_state === pbs.JOB_STATE_RUNNING && Date.now() / 1000 - Number(old.mtime) < rules.pause_seconds)
  e.reject("This job was changed a moment ago");
const most = Math.min(
  Number(old.Resource_List.walltime) * rules.factor,
  Number(queue.resources_max.walltime ?? Infinity),
);
if (asked.seconds > most) {
  e.job.Resource_List.walltime = pbs.duration(most);
  pbs.logjobmsg(old.id, `${e.requestor} asked for ${asked}, and got ${most} seconds`);
}
e.accept();
