// hook: event=queuejob order=20
const e = pbs.event();
const accounts = pbshook.config().accounts;
const account = e.job.Account_Name;
if (account === null || !accounts[account]?.includes(e.requestor)) {
  e.reject(`${e.requestor} may not charge account ${account}`);
}
e.job.project = account;
e.accept();
