// hook: event=queuejob
const e = pbs.event();
let memory = 0;
let shared = 0;
for (const vnode of pbs.server().vnodes()) {
  if (Number(vnode.state) & (pbs.ND_OFFLINE | pbs.ND_DOWN) || String(vnode.comment).includes("drain")) continue;
  memory += Number(vnode.resources_available.mem ?? 0);
  if (vnode.jobs?.includes(",")) shared += 1;
}
if (memory < Number(pbs.size("1tb"))) e.reject("Most of the cluster is down; please submit later");
e.job.Variable_List.SHARED_NODES = String(shared);
e.accept();
