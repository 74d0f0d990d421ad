// hook: event=queuejob,modifyjob order=10
// Refuses a job that names no project, and a qalter that takes the project away.

const e = pbs.event();
const project = e.job.project === null ? null : String(e.job.project);
const missing = project === null ? e.type === pbs.QUEUEJOB : ["", "_pbs_project_default"].includes(project);
if (missing) e.reject("Name a project, such as -P climate");
