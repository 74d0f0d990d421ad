"""Handles one event: asks the daemon and gives its verdict, or spools the event."""

import codecs
import json
import os
import sys
import time

import pbs

from pbshook_forwarder.changes import first_failure, prepare_change
from pbshook_forwarder.compare import trace_if_comparing
from pbshook_forwarder.daemon import STATE, UNAVAILABLE, ask, frame
from pbshook_forwarder.describe import (
    EVENT_NAMES,
    EVENTS,
    describe_event,
    encode,
    encode_if_within_limits,
    encode_within_limits,
)
from pbshook_forwarder.native_hooks import running_natively
from pbshook_forwarder.spool import spool

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Optional

    from pbshook_forwarder.describe import Json

REQUEST = '{"is":"EventRequest","type":"%s","key":"%s","oversized":%s,"sent":%d,"ran_natively":%s}'

END_CYCLE = "pbshook-end-cycle"  # The name of the reservation by which the daemon ends a scheduling cycle.

started = False


def pass_bytes_through(error: "Any") -> "Any":
    """Let text that is not UTF-8 into the event and back out. Otherwise PBS drops all of such a job's variables."""
    if sys._getframe().f_back is None:  # The server itself is converting, not some hook.
        return codecs.lookup_error("surrogateescape")(error)
    raise error


def accepts_without_daemon(name: str) -> bool:
    """Tell whether every hook of the event has on_error=accept."""
    try:
        with open(STATE + "/policy.json", encoding="utf-8") as file:
            return bool(json.load(file)["on_error"].get(name, "accept") == "accept")
    except (OSError, ValueError, KeyError):
        return False


def apply_answer(event: "Any", answer: "Json") -> "Optional[str]":
    """Apply an answer, and return its refusal."""
    for line in answer["log"]:
        if line["job"]:
            pbs.logjobmsg(line["job"], line["message"])
        else:
            pbs.logmsg(line["level"], line["message"])
    failure = first_failure(answer["changes"], lambda change: prepare_change(event, change)())
    if failure:
        correction = ask(event, frame(encode(failure)))
        return apply_answer(event, correction) if correction else UNAVAILABLE
    if answer["restart_cycle"]:
        pbs.server().scheduler_restart_cycle()
    refusal: Optional[str] = answer["refusal"]
    return refusal


def decide(event: "Any", name: str) -> None:
    described = describe_event(event, name)
    body = encode_if_within_limits(described, described["objects"].values())
    oversized = "false" if body else "true"
    key, sent = os.urandom(12).hex(), time.monotonic() * 1e9
    natives = running_natively(name)
    request = REQUEST % (name, key, oversized, sent, json.dumps(natives) if natives else "[]")
    answer = ask(
        event, frame(request.encode()) + frame(body or encode_within_limits(described, described["objects"].values()))
    )
    refusal = apply_answer(event, answer) if answer else None if accepts_without_daemon(name) else UNAVAILABLE
    if refusal is not None:
        if name == "runjob" and event.requestor == "Scheduler" and "[" in event.job.id:
            # The scheduler would try a refused subjob again without end.
            pbs.server().scheduler_restart_cycle()
        event.reject(refusal)


def main() -> None:
    global started
    event = pbs.event()
    name = EVENT_NAMES[event.type]
    trace_if_comparing()
    if not started:
        started = True
        codecs.register_error("strict", pass_bytes_through)
        # For this one event it was too late. qsub always sends variables, so without any, PBS has dropped them.
        if name == "queuejob" and event.job.Variable_List is None and event.job.Submit_arguments is not None:
            event.reject(
                "A variable of this job is not valid UTF-8, and could not be read this time. Please try again."
            )
    if name == "resvsub" and event.requestor == "root" and str(event.resv.Reserve_Name) == END_CYCLE:
        pbs.server().scheduler_restart_cycle()
        event.reject(END_CYCLE)
    if EVENTS[name][0]:
        decide(event, name)
        return
    try:
        spool(event, name)
    except OSError as error:
        subject = getattr(event, "job", "") or getattr(event, "resv", "")
        message = f"pbshook: lost the {name} event {subject}: cannot write the spool: {error}"
        pbs.logmsg(pbs.LOG_ERROR, message)
        import syslog  # The server's log is likely to be on the same disk.

        syslog.syslog(syslog.LOG_DAEMON | syslog.LOG_ERR, message)
