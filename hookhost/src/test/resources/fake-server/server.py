"""Runs the forwarder as pbs_server does: once for each line of JSON on standard input, with fresh globals."""

import contextlib
import json
import sys

import pbs

pbs.pbs_conf["PBS_HOME"] = sys.argv[2]
with open(sys.argv[1], encoding="utf-8") as file:
    forwarder = compile(file.read(), "forwarder.py", "exec")

for line in sys.stdin:
    request = json.loads(line)
    if request["event"] == "restart":
        for name in [name for name in sys.modules if name.startswith("pbshook_forwarder")]:
            del sys.modules[name]
        print("{}", flush=True)
        continue
    pbs.current = event = pbs.Event()
    event.type = getattr(pbs, request["event"].upper())
    event.requestor = request.get("requestor", "alice")
    event.job = event.job_o = job = pbs._job(
        request["id"],
        Job_Name=request["name"],
        queue="",
        Resource_List=pbs.pbs_resource(select="1:ncpus=1"),
        Variable_List={"ODD": "005 \udcff é\\,x"},
    )
    padding = {f"PAD{i}": request["text"] * request["length"] for i in range(request.get("variables", 0))}
    job.Variable_List.update(padding)
    pbs.log.clear()
    with contextlib.suppress(SystemExit):
        exec(forwarder, {})
    values = {name: str(value) for name, value in {**job.values, **job.Resource_List.values}.items()}
    variables = {name: value for name, value in job.Variable_List.items() if name not in padding}
    print(json.dumps({**values, **variables, "refusal": event.refusal, "log": pbs.log}), flush=True)
