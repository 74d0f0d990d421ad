// hook: event=runjob
const e = pbs.event();
const s = pbs.server();
const chunks = e.job.exec_vnode?.chunks ?? [];
const shared = [];
for (const chunk of chunks) {
  const vnode = s.vnode(chunk.vnode_name) ?? e.reject(`There is no node ${chunk.vnode_name}`);
  if (vnode.comment && /health|drain/i.test(vnode.comment)) e.reject(`${vnode.name} is being drained`);
  if (vnode.state !== pbs.ND_FREE || vnode.resources_assigned.ncpus) {
    const others = new Set(
      (vnode.jobs ?? "")
        .split(",")
        .filter(Boolean)
        .map((entry) => entry.trim().split("/")[0]),
    );
    shared.push(`${vnode.name} (${others.size})`);
  }
}
if (shared.length > 0 && chunks.length > 1) {
  e.job.Variable_List.SITE_SHARED_NODES = String(shared.length);
  e.reject(`A parallel job needs whole nodes; other jobs are on ${shared.join(" ")}`);
}
e.accept();
