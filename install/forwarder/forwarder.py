"""pbshook's forwarder: the one native hook, installed by `pbshook install`.

It holds no policy. It sends an event to the daemon, answers look-ups, applies the changes and gives the verdict; or,
where PBS ignores the verdict, it appends the event to the spool. docs/architecture.md describes the protocol.

PBS runs this whole file for every event. So the work is in modules, which stay loaded until PBS restarts its
interpreter or another version of this file is installed.
"""

import sys

# Each module's name and source, in an order in which they can be loaded. `pbshook install` fills them in.
MODULES = (("name", "source"),)

if getattr(sys.modules.get("pbshook_forwarder"), "MODULES", None) != MODULES:
    package = type(sys)("pbshook_forwarder")
    for name, source in MODULES:
        module = sys.modules["pbshook_forwarder." + name] = type(sys)("pbshook_forwarder." + name)
        exec(compile(source, "<pbshook>/" + name + ".py", "exec"), vars(module))
    vars(package)["MODULES"] = MODULES
    sys.modules["pbshook_forwarder"] = package

sys.modules["pbshook_forwarder.events"].main()
