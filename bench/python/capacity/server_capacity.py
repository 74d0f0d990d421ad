# hook: event=runjob
import pbs

e = pbs.event()
server = pbs.server()
assigned = int(server.resources_assigned["ncpus"] or 0)
wanted = sum(int(chunk.chunk_resources["ncpus"] or 0) for chunk in e.job.exec_vnode.chunks)
if assigned + wanted > 200:
    e.reject("The power cap allows 200 cpus; %d are in use" % assigned)
e.accept()
