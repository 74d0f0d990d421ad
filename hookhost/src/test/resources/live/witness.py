"""Writes down the cluster as a hook sees it. The test appends a call of witness()."""

import pbs

RESOURCES = ("ncpus", "mem", "walltime", "select", "place", "nodect", "host", "ngpus")


def shown(value):
    if isinstance(value, pbs.pbs_resource):
        return [(name, str(value[name])) for name in RESOURCES if value[name] is not None]
    return str(value)


def witness(path, attributes, refuse):
    if str(pbs.event().job.Job_Name) != "look":
        return
    server = pbs.server()
    kinds = {"server": [server], "queue": server.queues(), "vnode": server.vnodes(), "job": server.jobs()}
    with open(path, "w") as file:
        for kind, objects in kinds.items():
            for each in objects:
                for name in attributes[kind]:
                    value = getattr(each, name, None)
                    if value is not None:
                        print(kind, each, name, shown(value), file=file)
    if refuse:
        pbs.event().reject("seen")
