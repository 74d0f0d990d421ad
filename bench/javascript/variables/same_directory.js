// hook: event=queuejob
const e = pbs.event();
const directory = e.job.Variable_List.PBS_O_WORKDIR;
const others = pbs
  .server()
  .jobs()
  .filter((job) => job.Variable_List.PBS_O_WORKDIR === directory).length;
e.job.Variable_List.JOBS_IN_DIRECTORY = String(others);
e.accept();
