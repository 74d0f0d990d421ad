# hook: event=queuejob
import os
import sys

import pbs

LIB = os.path.join(pbs.pbs_conf["PBS_HOME"], "site_lib")
if LIB not in sys.path:
    sys.path.append(LIB)

import site_select

e = pbs.event()
try:
    chunks = site_select.parse(e.job.Resource_List["select"])
    for chunk in chunks:
        chunk.fill_defaults()
        if "vnode" in chunk.resources:
            vnode = pbs.server().vnode(chunk.resources["vnode"])
            if vnode is None:
                e.reject("There is no node " + chunk.resources["vnode"])
            if vnode.state & (pbs.ND_OFFLINE | pbs.ND_DOWN):
                e.reject("%s is out of service: %s" % (vnode.name, vnode.comment))
            if chunk.ncpus > vnode.resources_available["ncpus"] or chunk.mem > vnode.resources_available["mem"]:
                e.reject("%s does not fit on %s" % (chunk, vnode.name))
    e.job.Resource_List["select"] = pbs.select("+".join(map(str, chunks)))
    nodes = sum(chunk.count for chunk in chunks)
    e.job.Resource_List["place"] = pbs.place("scatter:excl" if nodes > 4 else "free")
    e.job.Variable_List["SITE_RANKS"] = str(sum(c.count * int(c.resources["mpiprocs"]) for c in chunks))
    e.accept()
except SystemExit:
    pass
except ValueError as error:
    e.reject("Cannot read the select statement: %s" % error)
