// hook: event=queuejob
const DOWNTIMES = ["2031-03-04T08:00Z", "2031-09-02T08:00Z", "2032-03-02T08:00Z"];

const e = pbs.event();
const upcoming = new Date(Math.min(...DOWNTIMES.map(Date.parse).filter((time) => time > Date.now())));
const end = new Date(Date.now() + 1000 * Number(e.job.Resource_List.walltime ?? 0));
pbs.logmsg(pbs.EVENT_DEBUG3, `${e.requestor} would end at ${end.toISOString()}`);
if (end > upcoming) e.reject(`The job would not end before the downtime of ${upcoming.toDateString()}`);
e.job.Variable_List.NEXT_DOWNTIME = upcoming.toISOString().slice(0, 10);
e.accept();
