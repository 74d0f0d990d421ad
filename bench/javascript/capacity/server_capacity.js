// hook: event=runjob
const e = pbs.event();
const assigned = Number(pbs.server().resources_assigned.ncpus ?? 0);
const wanted = (e.job.exec_vnode?.chunks ?? []).reduce((sum, chunk) => sum + Number(chunk.chunk_resources.ncpus), 0);
if (assigned + wanted > 200) e.reject(`The power cap allows 200 cpus; ${assigned} are in use`);
e.accept();
