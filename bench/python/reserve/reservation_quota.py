# hook: event=resvsub
import datetime

import pbs

MOST_CORE_HOURS = 100000
LONGEST = datetime.timedelta(days=7)

e = pbs.event()
try:
    r = e.resv
    if datetime.timedelta(seconds=int(r.reserve_duration)) > LONGEST:
        e.reject("A reservation may last %d days" % LONGEST.days)
    mine, hours = 0, 0
    for other in pbs.server().resvs():
        if str(other.Reserve_Owner).split("@")[0] == e.requestor and other.reserve_state == pbs.RESV_STATE_CONFIRMED:
            mine += 1
            hours += int(other.Resource_List["ncpus"]) * (int(other.reserve_end) - int(other.reserve_start)) // 3600
    if hours > MOST_CORE_HOURS:
        e.reject("You have reserved %d core hours already" % hours)
    if r.Reserve_Name is None:
        r.Reserve_Name = "%s-%d-%dh" % (e.requestor, mine + 1, hours)
    e.accept()
except SystemExit:
    pass
