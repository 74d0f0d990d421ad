#!/usr/bin/env python3
"""Times a small hook on each event type that a client can raise at will: native, and in both hosted languages.

Run it as root on the server's host. It deletes the server's jobs and hooks, and needs a MoM on that host.
"""

import functools
import itertools
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import client
from scratch import Server, arguments
from table import heading, row

SET, SERVER, NODE = 2, 0, 3  # MGR_CMD_SET, MGR_OBJ_SERVER, MGR_OBJ_NODE
# Refusing leaves the server as it was, so that the request can be made again.
HOOKS = {
    ".py": "# hook: event={0}\nimport pbs\ne = pbs.event()\nif {1}:\n    e.reject('no, ' + e.requestor)\n",
    ".js": "// hook: event={0}\nconst e = pbs.event();\nif ({1}) e.reject(`no, ${{e.requestor}}`);\n",
}
REFUSED = ("modifyjob", "movejob", "runjob", "resvsub", "modifyresv")


def requests(job: bytes, resv: bytes, host: str) -> dict[str, Callable[[client.Client], object]]:
    start = str(int(time.time()) + 86400)
    slot = client.attributes([("reserve_start", None, start), ("reserve_duration", None, "600")])
    name = client.attributes([("Job_Name", None, "other")])
    comment = client.attributes([("comment", None, "benchmark")])
    node = host.encode()
    states = itertools.cycle([client.attributes([("state", None, state)]) for state in ("offline", "free")])
    return {
        "postqueuejob": lambda pbs: pbs.submit(),
        "modifyjob": lambda pbs: pbs.library.pbs_alterjob(pbs.connection, job, name, None),
        "movejob": lambda pbs: pbs.library.pbs_movejob(pbs.connection, job, b"q2h", None),
        "runjob": lambda pbs: pbs.library.pbs_runjob(pbs.connection, job, f"({host}:ncpus=2)".encode(), None),
        "resvsub": lambda pbs: pbs.library.pbs_submit_resv(pbs.connection, slot, None),
        "modifyresv": lambda pbs: pbs.library.pbs_modify_resv(pbs.connection, resv, slot, None),
        "management": lambda pbs: pbs.library.pbs_manager(pbs.connection, SET, SERVER, b"", comment, None),
        "modifyvnode": lambda pbs: pbs.library.pbs_manager(pbs.connection, SET, NODE, node, next(states), None),
    }


def rehearse(event: str, request: Callable[[client.Client], object], pbs: client.Client) -> None:
    """Make sure that the server does not refuse the request before it reaches the hook."""
    request(pbs)
    message = pbs.library.pbs_geterrmsg(pbs.connection) or b""
    pbs.check(message.startswith(b"no, ") if event in REFUSED else not message)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--requests", type=int, default=300)
    options = parser.parse_args()

    server = Server(options.scratch_server, options.user)
    server.prepare(vnodes=0)
    server.set_jobs(1)
    job = server.run("qselect").strip()
    begin = time.strftime("%Y%m%d%H%M", time.localtime(time.time() + 7200))
    server.qmgr("set server acl_roots += root")
    resv = server.run("pbs_rsub", "-R", begin, "-D", "600", "--hosts", server.name).split()[0]
    events = requests(job.encode(), resv.encode(), server.name)

    def measure() -> list[float]:
        medians = []
        for event, request in events.items():
            user = server.user if event in ("postqueuejob", "resvsub") else "root"
            client.timed(server.exec, user, functools.partial(rehearse, event, request), 1, 10)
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
    server.qmgr(f"unset server comment\nset server acl_roots -= root\nset node {server.name} state = free")
    server.set_jobs(0)


if __name__ == "__main__":
    main()
