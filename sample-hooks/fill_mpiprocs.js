// hook: event=queuejob,modifyjob order=30
// Gives each cpu an MPI rank, unless the chunk says how many ranks or threads it wants.
const resources = pbs.event().job.Resource_List;

if (resources.select) {
  resources.select = resources.select
    .split("+")
    .map((chunk) => {
      const ncpus = /(?:^|:)ncpus=([1-9]\d*)/.exec(chunk);
      return ncpus && !/(?:^|:)(?:mpiprocs|ompthreads)=/.test(chunk) ? `${chunk}:mpiprocs=${ncpus[1]}` : chunk;
    })
    .join("+");
}
