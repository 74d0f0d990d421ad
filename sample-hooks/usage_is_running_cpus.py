# hook: event=periodic,jobobit freq=10 wake=load enabled=false
"""Makes each entity's usage the cpus that it has running now, above PBS's floor of 1. Past usage is erased."""

from pbshook import fairshare

fairshare.set_all({entity: 1 + cpus for entity, cpus in fairshare.running("ncpus").items()}, why="cpus running")
