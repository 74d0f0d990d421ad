"""Gives a scratch server the jobs and reservations that a workload needs."""

import re
import time
from typing import NamedTuple

import client
from scratch import Server, wait_for

DAY = 86400
SLEEPER = client.job_with(
    ("Resource_List", "select", "1:ncpus=4"),
    ("Resource_List", "walltime", "12:00:00"),
    ("Mail_Points", None, "n"),
    ("executable", None, "/bin/sleep"),
    ("argument_list", None, "<jsdl-hpcpa:Argument>43200</jsdl-hpcpa:Argument>"),
)


class Site(NamedTuple):
    """What the server holds beside its queues and vnodes. Sites sort in an order that is quick to set up."""

    queued: int = 0
    running: int = 0
    reservations: int = 0


def slot(start: int) -> object:
    """Describe a reservation of two vnodes for an hour."""
    return client.attributes(
        [
            ("reserve_start", None, str(start)),
            ("reserve_duration", None, "3600"),
            ("Resource_List", "select", "2:ncpus=32"),
            ("Mail_Points", None, "n"),
        ]
    )


def reservations(server: Server) -> list[str]:
    return re.findall(r"(?m)^Resv ID: (\S+)", server.run("pbs_rstat", "-B"))


def set_up(server: Server, site: Site) -> None:
    """Change only what differs. No hook may be installed."""
    if (len(server.run("qselect", "-s", "R").split()), len(reservations(server))) != (site.running, site.reservations):
        server.set_jobs(0)
        reserve(server, site.reservations)
        start_jobs(server, site.running)
    server.set_jobs(site.running + site.queued)


def reserve(server: Server, count: int) -> None:
    """Leave this many confirmed reservations. The scheduler confirms them, so no job may be queued."""
    server.run("pbs_rdel", *reservations(server))
    tomorrow = slot(int(time.time()) + DAY)
    client.timed(server.exec, server.user, lambda pbs: pbs.check(pbs.reserve(tomorrow)), count, 600)
    server.qmgr("set server scheduling = true")
    wait_for("the reservations", lambda: server.run("pbs_rstat", "-f").count("state = RESV_CONFIRMED") >= count)
    server.qmgr("set server scheduling = false")


def start_jobs(server: Server, count: int) -> None:
    """Start sleeping jobs, two on each of the first vnodes."""
    client.timed(server.exec, server.user, lambda pbs: pbs.submit(job=SLEEPER), count, 600)
    for index, job in enumerate(server.run("qselect").split()):
        server.run("qrun", "-H", f"(bench{index // 2}:ncpus=4)", job)
    wait_for("the jobs' usage", lambda: server.run("qstat", "-f").count("resources_used.walltime") == count)
