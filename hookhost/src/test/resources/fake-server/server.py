"""Runs native hooks and then the forwarder as pbs_server does, for each line of JSON on standard input."""

import contextlib
import json
import sys
from pathlib import Path

import pbs

pbs.pbs_conf["PBS_HOME"] = sys.argv[2]
with open(sys.argv[1], encoding="utf-8") as file:
    forwarder = compile(file.read(), "forwarder.py", "exec")


def run_native_hooks(event, name):
    for file in sorted(Path(sys.argv[2]).glob("server_priv/hooks/*.HK")):
        settings = dict(line.split("=") for line in file.read_text().splitlines())
        wanted = settings["enabled"] == "true" and name in settings["event"].split(",")
        if wanted and file.stem != "pbshook" and event.refusal is None:
            event.hook_name = file.stem
            try:
                exec(compile(file.with_suffix(".PY").read_text(), "<embedded code object>", "exec"), {})
            except SystemExit:
                pass
            except Exception:
                event.refusal = "the native hook encountered an exception"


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
        Job_Name=pbs.pbs_str(request["name"]),
        queue="",
        Resource_List=pbs.pbs_resource(select="1:ncpus=1"),
        Variable_List={"ODD": "005 \udcff é\\,x"},
    )
    padding = {f"PAD{i}": request["text"] * request["length"] for i in range(request.get("variables", 0))}
    job.Variable_List.update(padding)
    pbs.log.clear()
    run_native_hooks(event, request["event"])
    if event.refusal is None:
        with contextlib.suppress(SystemExit):
            exec(forwarder, {})
    values = {name: str(value) for name, value in {**job.values, **job.Resource_List.values}.items()}
    variables = {name: value for name, value in job.Variable_List.items() if name not in padding}
    print(json.dumps({**values, **variables, "refusal": event.refusal, "log": pbs.log}), flush=True)
