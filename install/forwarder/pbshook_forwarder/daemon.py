"""The connection to the daemon."""

import contextlib
import json
import os
import socket

import pbs

from pbshook_forwarder.changes import first_failure, prepare_change
from pbshook_forwarder.describe import NOT_ATTRIBUTES, encode
from pbshook_forwarder.lookups import Lookups

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Dict, Optional

    from pbshook_forwarder.describe import Json

PROTOCOL = 7
SILENCE = 0.9  # Seconds without a word from the daemon, after which it counts as frozen.
STATE = pbs.pbs_conf["PBS_HOME"] + "/pbshook"
SOCKET = f"{STATE}/socket.{PROTOCOL}"  # During an upgrade, another version's daemon listens too.
UNAVAILABLE = "The site's hooks are not available just now (pbshook is not answering). Please try again shortly."

kept: "Dict[str, Any]" = {}


def frame(body: bytes) -> bytes:
    return len(body).to_bytes(4, "big") + body


def send(connection: socket.socket, frames: bytes) -> None:
    # Not sendall(), whose time limit is for the whole message.
    unsent = memoryview(frames)
    while unsent:
        unsent = unsent[connection.send(unsent, socket.MSG_NOSIGNAL) :]


def receive(connection: socket.socket, unread: bytearray) -> "Json":
    while len(unread) < 4 or len(unread) < 4 + int.from_bytes(unread[:4], "big"):
        more = connection.recv(1 << 16)
        if not more:
            raise ConnectionResetError("the daemon closed the connection")
        unread += more
    end = 4 + int.from_bytes(unread[:4], "big")
    message: Json = json.loads(unread[4:end].decode("utf-8"))
    del unread[:end]
    return message


def connect(connection: socket.socket) -> None:
    connection.settimeout(SILENCE)
    connection.connect(SOCKET)
    # PBS restarts its interpreter whenever a resource is defined, so these hold for as long as the connection.
    names = [name for name in pbs.pbs_resource.attributes if name not in NOT_ATTRIBUTES]
    types = {name: getattr(pbs.pbs_resource, name)._value_type[0].__name__ for name in names}
    send(connection, frame(encode({"is": "Hello", "protocol": PROTOCOL, "resources": types})))


def exchange(event: "Any", question: bytes) -> "Json":
    """Send a question, and serve look-ups until its answer comes. The connection is kept only if that succeeds."""
    connection, unread = kept.pop("connection", None) or (socket.socket(socket.AF_UNIX), None)
    try:
        if unread is None:
            unread = bytearray()
            connect(connection)
        send(connection, question)
        lookups = Lookups()
        while True:
            message = receive(connection, unread)
            if message["is"] == "Answer":
                kept["connection"] = connection, unread
                return message
            if message["is"] == "Validate":
                failure = first_failure(message["changes"], lambda change: prepare_change(event, change))
                send(connection, frame(encode(failure or {"is": "Valid"})))
            elif message["is"] != "Heartbeat":
                send(connection, frame(lookups.answer(message)))
    except BaseException:
        connection.close()
        raise


def ask(event: "Any", question: bytes, tries: int = 3) -> "Optional[Json]":
    """Return the daemon's answer, or None if the daemon is away."""
    if "connection" not in kept and os.path.exists(STATE + "/missed"):
        return None
    try:
        return exchange(event, question)
    except socket.timeout:
        pbs.logmsg(pbs.LOG_ERROR, "pbshook: the daemon is silent; applying on_error until it is heard from")
        # The daemon removes this as soon as it runs again.
        with contextlib.suppress(OSError):
            os.close(os.open(STATE + "/missed", os.O_CREAT | os.O_WRONLY, 0o600))
    except OSError as error:
        if tries > 1:  # That daemon may have made way for another.
            return ask(event, question, tries - 1)
        pbs.logmsg(pbs.LOG_ERROR, f"pbshook: cannot reach the daemon at {SOCKET}: {error}")
        if isinstance(error, (ConnectionResetError, BrokenPipeError)):
            # The daemon is there and drops this very request, which must not get past the hooks that way.
            return {"refusal": UNAVAILABLE, "changes": [], "log": [], "restart_cycle": False}
    return None
