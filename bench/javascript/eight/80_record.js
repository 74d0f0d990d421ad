// hook: event=queuejob order=80
const e = pbs.event();
const resources = e.job.Resource_List;
pbs.logmsg(pbs.LOG_DEBUG, `${e.requestor}@${e.requestor_host} asks for ${resources.select} for ${resources.walltime}`);
