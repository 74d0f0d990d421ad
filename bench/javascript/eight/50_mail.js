// hook: event=queuejob order=50
const e = pbs.event();
if (e.job.Mail_Users === null) e.job.Mail_Points = pbs.mail_points("n");
