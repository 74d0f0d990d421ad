// Does what hooks commonly do, so that the binding is compiled before the first event. See warm_up.py.
function warm_up() {
  const e = pbs.event();
  const job = e.job;
  const resources = job.Resource_List;
  const turn = Math.floor(Math.random() * 1000);
  const names = ["Job_Name", "Account_Name", "Priority", "Rerunable", "Hold_Types", "umask", "interactive", "comment"];
  const seen = [Reflect.get(job, names[turn % 8]), Reflect.get(job, names[turn % 7]), pbs.size("2gb").plus(turn)];
  for (const name of ["walltime", "mem", "ncpus", "place", "software"]) seen.push(String(resources[name]));

  resources.select = String(resources.select).split("+").slice(0, 2).join("+");
  resources.place = "free";
  resources.soft_walltime = turn + 1;
  job.project = job.Job_Name;
  job.Variable_List.TURN = String(turn);

  if (pbs.hook_config_filename) {
    seen.push(pbshook.config(), /(^|:)mem=/.test(String(resources.select)));
  } else {
    const server = pbs.server();
    for (const queue of server.queues()) {
      if (queue.enabled && Number(resources.walltime) <= Number(queue.resources_max.walltime)) job.queue = queue;
    }
    seen.push(String(job.queue), server.queue("q0"));
    for (const other of server.jobs())
      seen.push(other.euser === e.requestor && other.job_state === pbs.JOB_STATE_QUEUED);
    for (const vnode of server.vnodes()) seen.push(vnode.resources_available.ncpus ?? vnode.state);
  }
  console.log(e.hook_name, e.type, seen.length);
  e.accept();
}

warm_up();
