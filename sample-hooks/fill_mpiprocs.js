// hook: event=queuejob,modifyjob order=30
// Gives each cpu an MPI rank, unless the chunk says how many ranks or threads it wants.

const asked = pbs.event().job.Resource_List;
const ranks = pbshook.chunks().map(({ ncpus, resources }) => (resources.mpiprocs || resources.ompthreads ? 0 : ncpus));

if (asked.select) {
  const chunks = String(asked.select).split("+");
  asked.select = chunks.map((chunk, i) => (ranks[i] ? `${chunk}:mpiprocs=${ranks[i]}` : chunk)).join("+");
} else if (asked.ncpus && !asked.nodes && ranks[0]) {
  // The server refuses a select beside job-wide resources, and takes the ranks of nodes= from its ppn.
  asked.mpiprocs = ranks[0];
}
