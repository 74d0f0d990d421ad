# hook: event=jobobit on_error=accept
"""Notes in the server's log how much of its cpus' time a job used."""

import pbs

job = pbs.event().job
cput, walltime = job.resources_used["cput"], job.resources_used["walltime"]
ncpus = job.Resource_List["ncpus"]
if cput is not None and walltime and ncpus:
    pbs.logjobmsg(job.id, f"used {cput / (walltime * ncpus):.0%} of {ncpus} cpus for {walltime}")
