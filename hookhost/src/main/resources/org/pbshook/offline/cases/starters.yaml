# What "pbshook new" writes: the frames of the three files, then each event's part of them.
py: |
  # hook: event=%s mode=audit
  # On a live server, mode=audit only records what this hook would do. Remove it to put the hook in force.
  """%s"""

  import pbs

  e = pbs.event()
  %s
js: |
  // hook: event=%s mode=audit
  // On a live server, mode=audit only records what this hook would do. Remove it to put the hook in force.
  // %s

  const e = pbs.event();
  %s
cases: |
  # What %s should do, for "pbshook test". Each case starts afresh, on the built-in site, as alice.
  # After => come accept, reject "part of the message", KEY=VALUE or log~"part of a line".

  %s

queuejob:
  does: Refuses a job of more than 48 hours, and gives a project to one that names none.
  py: |
    walltime = e.job.Resource_List["walltime"]
    if walltime is not None and walltime > pbs.duration("48:00:00"):
        e.reject("At most 48 hours, please")
    if e.job.project is None:
        e.job.project = e.requestor
  js: |
    if (e.job.Resource_List.walltime > pbs.duration("48:00:00")) e.reject("At most 48 hours, please");
    e.job.project ??= e.requestor;
  cases: |
    qsub -l walltime=48:00:00   => accept
    qsub -l walltime=48:00:01   => reject "At most 48 hours"
    qsub -P wings               => project=wings
    bob: qsub                   => project=bob

postqueuejob:
  does: Holds a job that has entered its queue with more than 256 cpus.
  py: |
    if (e.job.Resource_List["ncpus"] or 0) > 256:
        e.job.Hold_Types = pbs.hold_types("o")
  js: |
    if (e.job.Resource_List.ncpus > 256) e.job.Hold_Types = "o";
  cases: |
    qsub -l select=16:ncpus=16   => job_state=Q
    qsub -l select=17:ncpus=16   => job_state=H Hold_Types=o

modifyjob:
  does: Keeps qalter from taking a job beyond 48 hours. The job holds only what is changed; job_o is as it was.
  py: |
    walltime = e.job.Resource_List["walltime"]
    if walltime is not None and walltime > pbs.duration("48:00:00"):
        e.reject("At most 48 hours, please")
  js: |
    if (e.job.Resource_List.walltime > pbs.duration("48:00:00")) e.reject("At most 48 hours, please");
  cases: |
    setup
      qsub -l walltime=01:00:00

    qalter -l walltime=48:00:00 JOB   => walltime=48:00:00
    qalter -l walltime=48:00:01 JOB   => reject "At most 48 hours" walltime=01:00:00
    qalter -N other JOB               => accept

movejob:
  does: Keeps qmove from putting a job into the queue "large".
  py: |
    if str(e.job.queue) == "large":
        e.reject("Submit to large directly")
  js: |
    if (String(e.job.queue) === "large") e.reject("Submit to large directly");
  cases: |
    setup
      qsub

    qmove p_queue JOB   => queue=p_queue
    qmove large JOB     => reject "Submit to large" queue=workq

runjob:
  header: " on_error=accept"
  does: Tells a job, as it starts, how many cpus it has.
  py: |
    e.job.Variable_List["TOTAL_CPUS"] = str(e.job.Resource_List["ncpus"])
  js: |
    e.job.Variable_List.TOTAL_CPUS = String(e.job.Resource_List.ncpus);
  cases: |
    case a job of two chunks
      qsub -l select=2:ncpus=4
      qrun JOB   => job_state=R Variable_List.TOTAL_CPUS=8

jobobit:
  does: Logs the jobs that fail.
  py: |
    if e.job.Exit_status:
        pbs.logjobmsg(e.job.id, f"failed with {e.job.Exit_status} after {e.job.resources_used['walltime']}")
  js: |
    if (e.job.Exit_status) {
      pbs.logjobmsg(e.job.id, `failed with ${e.job.Exit_status} after ${e.job.resources_used.walltime}`);
    }
  cases: |
    setup
      qsub
      qrun JOB
      wait 00:20:00

    end JOB            => log=
    end JOB --exit 3   => log~"failed with 3 after 00:20:00"

resvsub:
  does: Refuses a reservation that has no name.
  py: |
    if not e.resv.Reserve_Name:
        e.reject("Name the reservation with -N")
  js: |
    if (!e.resv.Reserve_Name) e.reject("Name the reservation with -N");
  cases: |
    pbs_rsub -R 1800 -D 01:00:00 -N course   => accept
    pbs_rsub -R 1800 -D 01:00:00             => reject "Name the reservation"

modifyresv:
  does: Keeps a reservation's name. The resv holds only what is changed; resv_o is as it was.
  py: |
    if e.resv.Reserve_Name:
        e.reject(f"This reservation stays {e.resv_o.Reserve_Name}")
  js: |
    if (e.resv.Reserve_Name) e.reject(`This reservation stays ${e.resv_o.Reserve_Name}`);
  cases: |
    setup
      pbs_rsub -R 1800 -D 01:00:00 -N course
      confirm RESV

    pbs_ralter -D 02:00:00 RESV   => accept
    pbs_ralter -N other RESV      => reject "stays course"

resv_confirm:
  does: Logs each reservation that the scheduler confirms.
  py: |
    pbs.logmsg(pbs.LOG_DEBUG, f"{e.resv.Reserve_Name} is confirmed")
  js: |
    console.log(`${e.resv.Reserve_Name} is confirmed`);
  cases: |
    case a confirmed reservation
      pbs_rsub -R 1800 -D 01:00:00 -N course
      confirm RESV   => log~"course is confirmed"

resv_begin:
  does: Logs the start of each reservation.
  py: |
    pbs.logmsg(pbs.LOG_DEBUG, f"{e.resv.Reserve_Name} has begun")
  js: |
    console.log(`${e.resv.Reserve_Name} has begun`);
  cases: |
    case a reservation begins
      pbs_rsub -R 1800 -D 01:00:00 -N course
      confirm RESV
      at 18:00
      begin RESV   => log~"course has begun"

resv_end:
  does: Logs the end of each reservation.
  py: |
    pbs.logmsg(pbs.LOG_DEBUG, f"{e.resv.Reserve_Name} has ended")
  js: |
    console.log(`${e.resv.Reserve_Name} has ended`);
  cases: |
    case its owner deletes a reservation
      pbs_rsub -R 1800 -D 01:00:00 -N course
      confirm RESV
      pbs_rdel RESV   => log~"course has ended"

management:
  does: Logs who changes which queue.
  py: |
    if e.management.objtype == pbs.MGR_OBJ_QUEUE:
        pbs.logmsg(pbs.LOG_DEBUG, f"{e.requestor} changed {e.management.objname}")
  js: |
    if (e.management.objtype === pbs.MGR_OBJ_QUEUE) console.log(`${e.requestor} changed ${e.management.objname}`);
  cases: |
    qmgr -c 'set queue debug enabled = false'   => log="root changed debug"
    qmgr -c 'set server comment = hello'        => log=

modifyvnode:
  does: Logs each vnode that goes offline.
  py: |
    if e.vnode.state & pbs.ND_STATE_OFFLINE and not e.vnode_o.state & pbs.ND_STATE_OFFLINE:
        pbs.logmsg(pbs.LOG_WARNING, f"{e.vnode.name} is offline")
  js: |
    if (e.vnode.state & pbs.ND_STATE_OFFLINE && !(e.vnode_o.state & pbs.ND_STATE_OFFLINE)) {
      console.warn(`${e.vnode.name} is offline`);
    }
  cases: |
    case a vnode goes offline and comes back
      pbsnodes -o node1   => log="node1 is offline"
      pbsnodes -r node1   => log=

periodic:
  header: " freq=300"
  does: Gives a comment to each offline vnode that has none.
  py: |
    for vnode in e.vnode_list.values():
        if vnode.state & pbs.ND_STATE_OFFLINE and not vnode.comment:
            vnode.comment = "offline, and nobody has said why"
  js: |
    for (const vnode of Object.values(e.vnode_list)) {
      if (vnode.state & pbs.ND_STATE_OFFLINE && !vnode.comment) vnode.comment = "offline, and nobody has said why";
    }
  cases: |
    periodic   => changes=0

    case an offline vnode
      pbsnodes -o node1
      periodic   => changes=1 vnode/node1/comment~"nobody has said why"
