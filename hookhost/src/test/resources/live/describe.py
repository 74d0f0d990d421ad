"""Appends all that a hook can see of its event, and of the server, to the file that its configuration names."""

import json

import pbs

OBJECTS = ("_job", "_resv", "_queue", "_vnode", "_server")


def show(value, depth=0):
    kind = type(value).__name__
    if kind in OBJECTS and depth == 0:
        names = [name for name in value.attributes if not name.startswith("_") and getattr(value, name) is not None]
        return {name: show(getattr(value, name), 1) for name in names}
    if kind == "pbs_resource":
        value["ncpus"]
        return {name: str(value[name]) for name in value.keys()}  # noqa: SIM118 - it is no dict
    if kind in ("_management", "_server_attribute"):
        names = "cmd objtype objname request_time reply_code reply_auxcode reply_choice reply_text attribs"
        names += " name resource value op flags sisters"
        return {name: show(getattr(value, name)) for name in names.split() if hasattr(value, name)} | {
            "str": kind == "_management" and str(value)
        }
    if isinstance(value, dict):
        return {name: show(item) for name, item in value.items()}
    if isinstance(value, list):
        return [show(item) for item in value]
    return f"{kind} {value}"


e = pbs.event()
parameters = (
    "type requestor requestor_host freq job job_o src_queue resv resv_o vnode vnode_o management vnode_list resv_list"
)
seen = {name: show(getattr(e, name)) for name in parameters.split() if hasattr(e, name)}
if e.type in (pbs.MODIFYJOB, pbs.PERIODIC):
    server = pbs.server()
    seen["server"] = show(server)
    for kind in ("jobs", "queues", "vnodes", "resvs"):
        seen[kind] = {str(item): show(item) for item in getattr(server, kind)()}
with open(pbs.hook_config_filename) as config, open(json.load(config)["file"], "a") as file:
    file.write(json.dumps({"event": pbs.REVERSE_HOOK_EVENT[e.type], "seen": seen}) + "\n")
