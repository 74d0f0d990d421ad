#!/usr/bin/env python3
"""Times a small hook on each event type that a client can raise at will: native, and in both hosted languages.

Run it as root on the server's host. It deletes the server's jobs and hooks, and adds a vnode.
"""

import argparse
import itertools
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import client
from scratch import Server
from table import heading, row

SET, SERVER, NODE = 2, 0, 3  # MGR_CMD_SET, MGR_OBJ_SERVER, MGR_OBJ_NODE
# Refusing leaves the server as it was, so that the request can be made again.
HOOKS = {
    ".py": "# hook: event={0}\nimport pbs\ne = pbs.event()\nif {1}:\n    e.reject('no, ' + e.requestor)\n",
    ".js": "// hook: event={0}\nconst e = pbs.event();\nif ({1}) e.reject(`no, ${{e.requestor}}`);\n",
}
REFUSED = ("modifyjob", "movejob", "runjob", "resvsub", "modifyresv")


def requests(job: bytes, resv: bytes) -> dict[str, Callable[[client.Client], object]]:
    start = str(int(time.time()) + 86400)
    slot = client.attributes([("reserve_start", None, start), ("reserve_duration", None, "600")])
    name = client.attributes([("Job_Name", None, "other")])
    comment = client.attributes([("comment", None, "benchmark")])
    states = itertools.cycle([client.attributes([("state", None, state)]) for state in ("offline", "free")])
    return {
        "postqueuejob": lambda pbs: pbs.submit(),
        "modifyjob": lambda pbs: pbs.library.pbs_alterjob(pbs.connection, job, name, None),
        "movejob": lambda pbs: pbs.library.pbs_movejob(pbs.connection, job, b"q2h", None),
        "runjob": lambda pbs: pbs.library.pbs_runjob(pbs.connection, job, b"(bench0:ncpus=2)", None),
        "resvsub": lambda pbs: pbs.library.pbs_submit_resv(pbs.connection, slot, None),
        "modifyresv": lambda pbs: pbs.library.pbs_modify_resv(pbs.connection, resv, slot, None),
        "management": lambda pbs: pbs.library.pbs_manager(pbs.connection, SET, SERVER, b"", comment, None),
        "modifyvnode": lambda pbs: pbs.library.pbs_manager(pbs.connection, SET, NODE, b"bench0", next(states), None),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scratch-server", required=True, metavar="NAME", help="confirms that it may be changed")
    parser.add_argument("--user", default="alice", help="who submits (default: alice)")
    parser.add_argument("--requests", type=int, default=300)
    options = parser.parse_args()

    server = Server(options.scratch_server, options.user)
    server.prepare(vnodes=1)
    server.set_jobs(1)
    job = server.run("qselect").strip()
    server.qmgr("set server scheduling = true")
    begin = time.strftime("%Y%m%d%H%M", time.localtime(time.time() + 7200))
    server.run("qhold", job)
    resv = server.run("pbs_rsub", "-R", begin, "-D", "600", "-I", "10", user=server.user).split()[0]
    server.qmgr("set server scheduling = false")
    server.run("qrls", job)
    events = requests(job.encode(), resv.encode())

    def measure() -> list[float]:
        medians = []
        for event, request in events.items():
            user = server.user if event in ("postqueuejob", "resvsub") else "root"
            medians.append(statistics.median(client.timed(server.exec, user, request, options.requests, 10)))
        return medians

    columns = []
    for suffix, run in ((".py", server.native), (".py", server.hosted), (".js", server.hosted)):
        with tempfile.TemporaryDirectory() as directory:
            for event in events:
                Path(directory, event + suffix).write_text(HOOKS[suffix].format(event, int(event in REFUSED)))
            with run(Path(directory)):
                columns.append(measure())
    heading("Event", "Native ms", "Python ms", "JavaScript ms")
    for cells in zip(events, *columns, strict=True):
        row(*cells)
    server.run("pbs_rdel", resv)
    server.qmgr("unset server comment")
    server.set_jobs(0)
    server.set_vnodes(0)


if __name__ == "__main__":
    main()
