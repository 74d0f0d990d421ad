// hook: event=queuejob order=30
const e = pbs.event();
for (const name of ["nodes", "ncpus", "mem"]) {
  if (e.job.Resource_List[name] !== null) e.reject(`Ask for ${name} inside -l select`);
}
