// hook: event=modifyresv
const e = pbs.event();
const config = pbshook.config();
const old = e.resv_o;
if (config.administrators.includes(e.requestor) || e.resv.reserve_duration === null) e.accept();
if (Number(old.reserve_start) - Date.now() / 1000 < config.notice_seconds)
  e.reject(`It is too late to change ${old.resvid}`);
const nodes = String(old.resv_nodes)
  .split("+")
  .map((part) => part.replace(/[()]/g, "").split(":")[0]);
const cpus = nodes.reduce((sum, name) => sum + Number(pbs.server().vnode(name)?.resources_available.ncpus), 0);
const extra = Math.floor(((Number(e.resv.reserve_duration) - Number(old.reserve_duration)) * cpus) / 3600);
pbs.logmsg(pbs.LOG_DEBUG, `${e.requestor} wants ${extra} more core hours for ${old.resvid}`);
if (extra > config.most_extra_core_hours) e.reject(`An extension by ${extra} core hours needs approval`);
e.accept();
