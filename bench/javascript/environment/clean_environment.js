// hook: event=queuejob
/** @param {string} message */
const debug = (message) => pbs.logmsg(pbs.EVENT_DEBUG3, `clean_environment: ${message}`);
/** @param {string} path */
const table = (path) =>
  pbshook
    .read_text(path)
    .trim()
    .split("\n")
    .map((line) => line.split(":"));

const e = pbs.event();
try {
  const j = e.job;
  const config = pbshook.config();
  if (config.exempt.includes(e.requestor)) e.accept();

  const gid = table("/etc/passwd").find((user) => user[0] === e.requestor)?.[3];
  const all = table("/etc/group");
  const groups = [...all.filter((g) => g[2] === gid), ...all.filter((g) => g[3].split(",").includes(e.requestor))].map(
    (g) => g[0],
  );
  debug(`${e.requestor} is in ${groups.join(" ")}`);
  if (groups.some((g) => config.barred_groups.includes(g)))
    e.reject(`Your account is suspended. Write to ${config.contact}`);

  const patterns = Array.from(config.blank, (p) => new RegExp(`^${p}`));
  const blanked = [];
  let size = 0;
  for (const [name, value] of [...j.Variable_List]) {
    size += name.length + value.length;
    if (patterns.some((p) => p.test(name))) {
      j.Variable_List[name] = "unset";
      blanked.push(name);
    }
  }
  if (size > config.most_bytes) e.reject("The job's environment is too large; submit without -V");
  debug(`blanked ${blanked.sort().join(" ")}`);
  j.Variable_List.SCRATCH = `/scratch/${groups[0]}/${e.requestor}`;
  j.Variable_List.SITE_BLANKED = String(blanked.length);
  e.accept();
} catch (error) {
  if (error instanceof pbs.SystemExit) throw error;
  e.reject(`${e.hook_name} failed: ${error}`);
}
