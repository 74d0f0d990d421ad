// hook: event=queuejob
import { parse } from "./lib/site_select.js";

const e = pbs.event();
const chunks = parse(e.job.Resource_List.select);
for (const chunk of chunks) {
  chunk.fillDefaults();
  if ("vnode" in chunk.resources) {
    const vnode = pbs.server().vnode(chunk.resources.vnode) ?? e.reject(`There is no node ${chunk.resources.vnode}`);
    if (Number(vnode.state) & (pbs.ND_OFFLINE | pbs.ND_DOWN))
      e.reject(`${vnode.name} is out of service: ${vnode.comment}`);
    if (
      chunk.ncpus > Number(vnode.resources_available.ncpus) ||
      chunk.mem.bytes > Number(vnode.resources_available.mem)
    ) {
      e.reject(`${chunk} does not fit on ${vnode.name}`);
    }
  }
}
e.job.Resource_List.select = pbs.select(chunks.join("+"));
const nodes = chunks.reduce((sum, chunk) => sum + chunk.count, 0);
e.job.Resource_List.place = pbs.place(nodes > 4 ? "scatter:excl" : "free");
e.job.Variable_List.SITE_RANKS = String(chunks.reduce((sum, c) => sum + c.count * Number(c.resources.mpiprocs), 0));
e.accept();
