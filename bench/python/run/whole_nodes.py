# hook: event=runjob
import re

import pbs

try:
    e = pbs.event()
    j = e.job
    s = pbs.server()
    shared = []
    for chunk in j.exec_vnode.chunks:
        vnode = s.vnode(chunk.vnode_name)
        if vnode.comment and re.search(r"(?i)health|drain", str(vnode.comment)):
            e.reject("%s is being drained" % vnode.name)
        if vnode.state != pbs.ND_FREE or vnode.resources_assigned["ncpus"]:
            others = {entry.strip().split("/")[0] for entry in str(vnode.jobs or "").split(",") if entry}
            shared.append("%s (%d)" % (vnode.name, len(others)))
    if shared and len(j.exec_vnode.chunks) > 1:
        j.Variable_List["SITE_SHARED_NODES"] = str(len(shared))
        e.reject("A parallel job needs whole nodes; other jobs are on " + " ".join(shared))
    e.accept()
except SystemExit:
    pass
