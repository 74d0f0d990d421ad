"""Writes down the cluster as a hook sees it. The test appends a call of witness()."""

import random

import pbs

RESOURCES = ("ncpus", "mem", "walltime", "cput", "select", "place", "nodect", "host", "ngpus", "start_time")


def shown(value):
    if isinstance(value, pbs.pbs_resource):
        return [(name, str(value[name])) for name in RESOURCES if value[name] is not None]
    return list(value.items()) if isinstance(value, dict) else str(value)


def objects_of(server, kind, names):
    """Scan a kind, or else look up the objects that the test has named."""
    if kind == "server":
        return [server]
    if names is None:
        return getattr(server, kind + "s")()
    return [each for each in map(getattr(server, kind), names) if each is not None]


def witness(path, plan_path, attributes, refuse):
    if str(pbs.event().job.Job_Name) != "look":
        return
    with open(plan_path) as file:
        seed, *lookups = file.read().splitlines()
    # Both witnesses make the same choices.
    choices = random.Random(int(seed))
    names = {line.split()[0]: line.split()[1:] for line in lookups}
    reads = [(kind, None) for kind in attributes if choices.random() < 0.7]
    reads += [(kind, names[kind]) for kind in names if choices.random() < 0.5]
    reads.sort(key=lambda _: choices.random())
    with open(path, "w") as file:
        for kind, wanted in reads:
            for each in objects_of(pbs.server(), kind, wanted):
                for name in attributes[kind]:
                    value = getattr(each, name, None)
                    # PBS gives a job its defaults when a runjob hook accepts, and so between the two witnesses.
                    is_reset = name in ("Resource_List", "schedselect") and str(each) == pbs.event().job.id
                    if value is not None and not is_reset:
                        print(kind, "scan" if wanted is None else "look-up", each, name, ascii(shown(value)), file=file)
    if refuse:
        pbs.event().reject("seen")
