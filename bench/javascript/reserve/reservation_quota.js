// hook: event=resvsub
const MOST_CORE_HOURS = 100000;
const LONGEST_DAYS = 7;

const e = pbs.event();
const r = e.resv;
if (Number(r.reserve_duration) > LONGEST_DAYS * 86400) e.reject(`A reservation may last ${LONGEST_DAYS} days`);
let mine = 0;
let hours = 0;
for (const other of pbs.server().resvs()) {
  if (String(other.Reserve_Owner).split("@")[0] === e.requestor && other.reserve_state === pbs.RESV_STATE_CONFIRMED) {
    mine += 1;
    hours += Math.floor(
      (Number(other.Resource_List.ncpus) * (Number(other.reserve_end) - Number(other.reserve_start))) / 3600,
    );
  }
}
if (hours > MOST_CORE_HOURS) e.reject(`You have reserved ${hours} core hours already`);
r.Reserve_Name ??= `${e.requestor}-${mine + 1}-${hours}h`;
e.accept();
