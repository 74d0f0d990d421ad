// hook: event=queuejob
const e = pbs.event();
let largest = 0;
for (const vnode of pbs.server().vnodes()) largest = Math.max(largest, vnode.resources_available.ncpus ?? 0);
for (const chunk of String(e.job.Resource_List.select ?? "").split("+")) {
  const asked = Number(Object.fromEntries(chunk.split(":").map((part) => part.split("="))).ncpus ?? 1);
  if (asked > largest) e.reject(`No node has ${asked} cpus; the largest has ${largest}`);
}
e.accept();
