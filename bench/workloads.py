"""The workloads. Each has hooks in python/NAME and javascript/NAME, a request, and a site."""

import functools
import time
from collections.abc import Callable
from typing import NamedTuple

import client
import sites
from client import Client
from sites import Site

# Sends a request. It returns the id of the job or reservation concerned, or None if the server has refused.
Send = Callable[[], bytes | None]
# Does what a request needs beforehand, which is not timed.
Request = Callable[[Client], Send]


class Workload(NamedTuple):
    request: Request
    site: Site = Site()
    event: str = "queuejob"
    refusal: str = ""  # How the hooks' refusal starts, if they refuse.
    as_root: bool = False
    hooks: str = ""  # The directory, if it is not the workload's name.
    copies: int = 1  # Of each hook.


def submit(*settings: client.Setting) -> Request:
    job = client.job_with(*settings)
    return lambda pbs: functools.partial(pbs.try_submit, None, job)


def submit_dependent(pbs: Client) -> Send:
    parents = ":".join(pbs.submit().decode() for _ in range(3))
    return submit(("depend", None, f"afterok:{parents}"))(pbs)


def on_new_job(function: str, argument: object) -> Request:
    def prepare(pbs: Client) -> Send:
        job, call = pbs.submit(), getattr(pbs.library, function)
        return lambda: None if call(pbs.connection, job, argument, None) else job

    return prepare


def reserve(pbs: Client) -> Send:
    pbs.delete_created()  # Otherwise each request would have one more reservation to read.
    return functools.partial(pbs.reserve, NEXT_WEEK)


def extend_reservation(pbs: Client) -> Send:
    resv = min(pbs.status("pbs_statresv", b""))
    return lambda: pbs.library.pbs_modify_resv(pbs.connection, resv.encode(), WHOLE_DAY, None) and resv.encode()


def login_environment() -> str:
    """Make the variables that `qsub -V` sends from a shell with 30 modules loaded: 130 of them, in 11 kB."""
    roots = {f"PACKAGE{n}": f"/apps/software/package{n}/2.{n}.1-toolchain-2024a" for n in range(30)}
    variables = {"PBS_O_HOME": "/tmp", "PBS_O_WORKDIR": "/tmp", "LANG": "en_US.UTF-8", "DISPLAY": "localhost:10.0"}
    variables |= {"SSH_TTY": "/dev/pts/4", "XDG_SESSION_ID": "4711", "XDG_RUNTIME_DIR": "/run/user/1000"}
    for name, directory in (("PATH", "bin"), ("LD_LIBRARY_PATH", "lib"), ("MANPATH", "man")):
        variables[name] = ":".join(f"{root}/{directory}" for root in roots.values())
    for name, root in roots.items():
        variables |= {f"{name}_ROOT": root, f"{name}_LIB": f"{root}/lib", f"{name}_VERSION": "2.1", f"{name}_OPT": "1"}
    return ",".join(f"{name}={value}" for name, value in variables.items())


NEXT_WEEK = sites.slot(int(time.time()) + 7 * sites.DAY)
WHOLE_DAY = client.attributes([("reserve_duration", None, str(sites.DAY))])
LONGER = client.attributes([("Resource_List", "walltime", "10:00:00")])
MIXED_SELECT = "1:ncpus=4:mem=16gb:vnode=bench7+8:ncpus=32:mpiprocs=8+2:ncpus=16+1:ncpus=2:vnode=bench8"
TWO_VNODES = b"(bench0:ncpus=1)+(bench1:ncpus=1)"
IN_USE = Site(queued=200, running=60, reservations=20)

WORKLOADS = {
    "one": Workload(submit()),
    "chain": Workload(submit()),
    "many": Workload(submit(), hooks="chain", copies=10),
    "eight": Workload(submit()),
    "busy": Workload(submit()),
    "fit": Workload(submit()),
    "free": Workload(submit()),
    "environment": Workload(submit(("Variable_List", None, login_environment()))),
    "chunks": Workload(submit(("Resource_List", "select", MIXED_SELECT))),
    "usage": Workload(submit(), IN_USE),
    "depend": Workload(submit_dependent, IN_USE, "postqueuejob"),
    "alter": Workload(on_new_job("pbs_alterjob", LONGER), IN_USE, "modifyjob"),
    "move": Workload(on_new_job("pbs_movejob", b"q2h"), IN_USE, "movejob", "Jobs stay in their queues"),
    "run": Workload(on_new_job("pbs_runjob", TWO_VNODES), IN_USE, "runjob", "A parallel job needs", as_root=True),
    "reserve": Workload(reserve, IN_USE, "resvsub"),
    "extend": Workload(extend_reservation, IN_USE, "modifyresv", "An extension by"),
    "project": Workload(submit(), IN_USE),
    "downtime": Workload(submit()),
    "capacity": Workload(on_new_job("pbs_runjob", TWO_VNODES), IN_USE, "runjob", "The power cap", as_root=True),
    "eligible": Workload(on_new_job("pbs_alterjob", LONGER), IN_USE, "modifyjob"),
    "health": Workload(submit(), IN_USE),
    "waiting": Workload(submit(), Site(queued=3000)),
    "variables": Workload(submit(), Site(queued=3000)),
    "quota": Workload(submit(), Site(queued=10000)),
}
