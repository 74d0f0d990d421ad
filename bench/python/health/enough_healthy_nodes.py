# hook: event=queuejob
import pbs

e = pbs.event()
memory, shared = pbs.size("0gb"), 0
for vnode in pbs.server().vnodes():
    if vnode.state & (pbs.ND_OFFLINE | pbs.ND_DOWN) or "drain" in str(vnode.comment):
        continue
    memory = memory + (vnode.resources_available["mem"] or pbs.size("0gb"))
    if vnode.jobs and "," in str(vnode.jobs):
        shared += 1
if memory < pbs.size("1tb"):
    e.reject("Most of the cluster is down; please submit later")
e.job.Variable_List["SHARED_NODES"] = str(shared)
e.accept()
