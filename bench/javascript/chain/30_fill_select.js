// hook: event=queuejob order=30
const e = pbs.event();
const resources = e.job.Resource_List;
const chunks = [];
for (let chunk of String(resources.select ?? "1:ncpus=1").split("+")) {
  const ncpus = Number(/ncpus=(\d+)/.exec(chunk)?.[1] ?? 1);
  if (!/(^|:)mem=/.test(chunk)) chunk += `:mem=${pbs.size(`${2 * ncpus}gb`)}`;
  if (!chunk.includes("ompthreads=")) chunk += ":ompthreads=1";
  chunks.push(chunk);
}
resources.select = pbs.select(chunks.join("+"));
if (resources.place === null) resources.place = pbs.place("free");
e.accept();
