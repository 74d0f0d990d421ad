"""Reports the runs of native hooks to the daemon, which runs their copies on the same requests.

The server runs all hooks in one interpreter. A trace function therefore sees each hook start and end, wherever the hook
is in the order, and even if the hook rejects. Nothing here may raise an exception, which would become the hook's.
"""

import contextlib
import os
import sys

import pbs

from pbshook_forwarder.daemon import ask, frame
from pbshook_forwarder.describe import EVENT_NAMES, EVENTS, describe, describe_event, encode, encode_if_within_limits
from pbshook_forwarder.native_hooks import COMPARING, marked

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any, List, Optional

    from pbshook_forwarder.describe import Json

HOOK_FILE_NAME = "<embedded code object>"

running: "List[NativeRun]" = []


class NativeRun:
    def __init__(self, event: "Any", name: str) -> None:
        self.event, self.name = event, name
        self.before = describe_event(event, name)
        self.verdict: Json = {"is": "Accepted"}
        self.error: Optional[BaseException] = None

    def trace(self, hook: "FrameType", step: str, argument: "Any") -> "Any":
        if step == "exception":
            self.error = argument[1]
        elif step == "return":
            running.clear()
            with contextlib.suppress(Exception):
                self.report(hook)
        return self.trace

    def report(self, hook: "FrameType") -> None:
        import _signal  # type: ignore[import-not-found]
        import opcode

        _signal.alarm(0)  # The hook has ended, so its copy's time must not count against its alarm.
        returned = opcode.opname[hook.f_code.co_code[hook.f_lasti]].startswith("RETURN_")
        if not returned and not isinstance(self.error, SystemExit):
            cause = "ALARM" if isinstance(self.error, KeyboardInterrupt) else "EXCEPTION"
            self.verdict = {"is": "Failed", "cause": cause, "detail": f"{type(self.error).__name__}: {self.error}"}
        request = {"is": "CompareRequest", "type": self.name, "key": os.urandom(12).hex(), "hook": self.event.hook_name}
        request.update(verdict=self.verdict, changes=self.changes())
        body = encode_if_within_limits(self.before, self.before["objects"].values())
        if body:
            ask(self.event, frame(encode(request)) + frame(body))

    def changes(self) -> "List[Json]":
        parameter = str(EVENTS[self.name][1])
        subject = self.before["objects"][parameter]
        old, new = subject["attributes"], describe(getattr(self.event, parameter))["attributes"]
        place = {"kind": subject["kind"], "object": subject["name"]}
        changed = [key for key in {**old, **new} if old.get(key) != new.get(key)]
        return [dict(place, key=key, before=old.get(key), after=new.get(key)) for key in changed]


def trace_calls(called: "FrameType", step: str, argument: "Any") -> "Any":
    function = called.f_code.co_name
    if function == "<module>" and called.f_code.co_filename == HOOK_FILE_NAME:
        with contextlib.suppress(Exception):
            return begin()
    elif function in ("accept", "reject") and running and called.f_locals.get("self") is running[0].event:
        message = {"is": "Rejected", "message": called.f_locals.get("emsg")}
        running[0].verdict = message if isinstance(message["message"], str) else {"is": "Accepted"}
    return None


def begin() -> "Any":
    running.clear()
    compared, event = marked(COMPARING), pbs.event()
    name = EVENT_NAMES.get(event.type)
    if not compared:
        sys.settrace(None)
    elif event.hook_name in compared and name and EVENTS[name][0]:
        running.append(NativeRun(event, name))
        return running[0].trace
    return None


def trace_if_comparing() -> None:
    """Start to trace. That lasts until the comparison ends, or PBS restarts its interpreter."""
    if os.access(COMPARING, os.F_OK):
        sys.settrace(trace_calls)
