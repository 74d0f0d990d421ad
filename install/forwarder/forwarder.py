"""pbshook's forwarder: the one native hook, installed by `pbshook install`.

It holds no policy. It sends an event to the daemon, answers look-ups, applies the changes and gives the verdict; or,
where PBS ignores the verdict, it appends the event to the spool. It runs in pbs_server's CPython, 3.6 or newer, and
PBS runs this whole file for every event. docs/architecture.md describes the protocol and the files.
"""

import codecs
import contextlib
import errno
import json
import os
import socket
import sys
import time

import pbs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Container, Dict, Iterable, Iterator, List, Optional, Tuple

    Json = Dict[str, Any]

PROTOCOL = 6
SPOOL_VERSION = 1
SEGMENT_BYTES = 8 << 20
MAX_BYTES = 32 << 20  # Of one event or object, as JSON.
MAX_ATTRIBUTES = 100_000  # Of one object. Each variable counts.
PAGE_BYTES = 1 << 20
PAGE_SECONDS = 0.05  # The daemon can stop a scan only between two pages.
SILENCE = 0.9  # Seconds without a word from the daemon, after which it counts as frozen.
STATE = pbs.pbs_conf["PBS_HOME"] + "/pbshook"
SOCKET = f"{STATE}/socket.{PROTOCOL}"  # During an upgrade, another version's daemon listens too.
UNAVAILABLE = "The site's hooks are not available just now (pbshook is not answering). Please try again shortly."

# Each event's objects, and whether the server waits for its verdict.
EVENTS = {
    "queuejob": (True, "job"),
    "postqueuejob": (True, "job"),
    "modifyjob": (True, "job", "job_o"),
    "movejob": (True, "job", "src_queue"),
    "runjob": (True, "job"),
    "resvsub": (True, "resv"),
    "modifyresv": (True, "resv", "resv_o"),
    "jobobit": (False, "job"),
    "resv_confirm": (False, "resv"),
    "resv_begin": (False, "resv"),
    "resv_end": (False, "resv"),
    "modifyvnode": (False, "vnode", "vnode_o"),
    "management": (False,),
}
NOT_ATTRIBUTES = ("id", "resvid", "name", "_name", "_connect_server", "failed_mom_list", "succeeded_mom_list")

# What lasts from one event to the next, until PBS restarts its interpreter. An upgrade does not restart it.
kept = vars(sys.modules.setdefault(f"_pbshook_forwarder_{PROTOCOL}", type(sys)("_pbshook_forwarder")))


def pass_bytes_through(error: "Any", sys: "Any" = sys, codecs: "Any" = codecs) -> "Any":
    """Let text that is not UTF-8 into the event and back out. Otherwise PBS drops all of such a job's variables.

    This outlives the event, after which PBS clears our globals; hence the parameters.
    """
    if sys._getframe().f_back is None:  # The server itself is converting, not some hook.
        return codecs.lookup_error("surrogateescape")(error)
    raise error


def set_values(owner: "Any") -> "Iterable[Tuple[str, Any]]":
    """List an object's attributes or a list's resources. Newer servers keep those that are set in one place."""
    values = vars(owner).get("__pad_values") or {name: getattr(owner, name) for name in owner.attributes}
    return [(name, value) for name, value in values.items() if value is not None and name not in NOT_ATTRIBUTES]


def describe(owner: "Any", only: "Optional[Container[str]]" = None) -> "Json":
    attributes: Dict[str, str] = {}
    for name, value in set_values(owner):
        if only is not None and name not in only:
            continue
        if isinstance(value, pbs.pbs_resource):
            value["ncpus"]  # A stored list is loaded when it is first subscripted.
            attributes.update((name + "." + resource, str(amount)) for resource, amount in set_values(value))
        elif isinstance(value, dict):
            attributes.update((name + "." + key, str(text)) for key, text in value.items() if text is not None)
        else:
            attributes[name] = str(value)
    return {"kind": type(owner).__name__[1:], "name": str(owner), "attributes": attributes}


def describe_attribute(attribute: "Any") -> "Json":
    fields = {name: getattr(attribute, name) for name in ("name", "resource", "value", "op", "flags")}
    return dict(fields, sisters=[describe_attribute(sister) for sister in attribute.sisters])


def describe_event(event: "Any", name: str) -> "Json":
    # PBS also raises modifyresv for a reservation that does not exist, and then there is no resv_o.
    objects = {parameter: getattr(event, str(parameter), None) for parameter in EVENTS[name][1:]}
    described = {
        "type": name,
        "requestor": event.requestor or "",
        "requestor_host": event.requestor_host or "",
        "objects": {parameter: describe(owner) for parameter, owner in objects.items() if owner is not None},
        "key": "",
    }
    if name == "management":
        fields = ("cmd", "objtype", "objname", "request_time", "reply_code", "reply_auxcode", "reply_choice")
        directive = {field: getattr(event.management, field) for field in (*fields, "reply_text")}
        directive["attribs"] = [describe_attribute(attribute) for attribute in event.management.attribs]
        described["management"] = directive
    return described


def look_up(request: "Json") -> "Iterator[Json]":
    server = pbs.server()
    if request["kind"] == "server":
        found = [server]
    elif request["name"]:
        found = [getattr(server, request["kind"])(request["name"])]
    else:
        found = getattr(server.queue(request["queue"]) if request["queue"] else server, request["kind"] + "s")()
    yield from (describe(owner) for owner in found if owner is not None)


def fetch(request: "Json") -> "Iterator[Json]":
    """Describe some attributes of some objects, for the cluster cache. Jobs are followed by the server's counts."""
    server, kind, names, only = pbs.server(), request["kind"], request["names"], set(request["attributes"])
    if kind == "server":
        found: Iterable[Any] = [server]
    else:
        found = getattr(server, kind + "s")() if names is None else map(getattr(server, kind), names)
    yield from (describe(owner, only) for owner in found if owner is not None)
    if kind == "job":
        yield describe(server, ("state_count", "total_jobs"))


def queue_named(name: str, queue_type: "Any", server: "Any" = pbs.server, getattr: "Any" = getattr) -> "Any":
    """Stand in for a queue. PBS wants only its name, and looking it up costs half as much as a whole event.

    A later native hook may read more, by when PBS has cleared our globals; hence the parameters.
    """
    methods = {
        "__str__": lambda _: name,
        "__getattribute__": lambda _, key: queue_type if key == "__class__" else getattr(server().queue(name), key),
    }
    return object.__new__(type("_queue", (queue_type,), methods))


def prepare_change(event: "Any", change: "Json") -> "Callable[[], None]":
    """Have the server check the value, and return the function that assigns it."""
    owner: Any = pbs.server().vnode(change["object"]) if change["kind"] == "vnode" else getattr(event, change["kind"])
    name, _, entry = change["key"].partition(".")
    text = change["after"]
    if b"\0" in (entry + (text or "")).encode("utf-8", "surrogateescape"):
        raise ValueError("embedded null character")
    if name == "Variable_List":
        # The daemon has checked the name and escaped the value already.
        variables = owner.Variable_List
        return lambda: variables.update({entry: text})
    if entry:
        owner, name = getattr(owner, name), entry
    value_type = getattr(type(owner), name)._value_type[0]
    if text is None:
        return lambda: delattr(owner, name)
    if not text:
        value = None
    elif value_type.__name__ == "_queue":
        value = queue_named(text, value_type)
    elif value_type.__name__ != "_vnode":
        value = value_type(text)
    elif text != str(getattr(owner, name)):
        value = pbs.server().vnode(text)
    else:
        return lambda: None
    return lambda: setattr(owner, name, value)


def first_failure(changes: "List[Json]", action: "Callable[[Json], object]") -> "Optional[Json]":
    for change in changes:
        try:
            action(change)
        except Exception as error:
            return {"is": "Invalid", "change": change, "error": f"{type(error).__name__}: {error}"}
    return None


def encode(value: "Json") -> bytes:
    # Lone surrogates, which stand for bytes that are not UTF-8, become JSON's own escapes.
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode("utf-8", "backslashreplace")


def encode_within_limits(value: "Json", objects: "Iterable[Json]", mark: str = "") -> bytes:
    """Encode a value. If it is too large, its objects lose their variables and the ends of long values."""
    if all(len(each["attributes"]) <= MAX_ATTRIBUTES for each in objects):
        body = encode(value)
        if len(body) <= MAX_BYTES:
            return body
    for each in objects:
        attributes = each["attributes"].items()
        each["attributes"] = {key: text[: 1 << 16] for key, text in attributes if not key.startswith("Variable_List.")}
    return encode(dict(value, **{mark: True}) if mark else value)


def next_page(unsent: "Iterator[Json]") -> bytes:
    parts: List[bytes] = []
    size, end, more = 0, time.monotonic() + PAGE_SECONDS, b"false"
    try:
        for each in unsent:
            parts.append(encode_within_limits(each, [each]))
            size += len(parts[-1])
            if size > PAGE_BYTES or time.monotonic() > end:
                more = b"true"
                break
    except Exception as error:
        return encode({"is": "Found", "objects": [], "error": f"the server's look-up failed: {error!r}"})
    return b'{"is":"Found","objects":[%b],"more":%b}' % (b",".join(parts), more)


def send(connection: socket.socket, body: bytes) -> None:
    # Not sendall(), whose time limit is for the whole message.
    unsent = memoryview(len(body).to_bytes(4, "big") + body)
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
    send(connection, encode({"is": "Hello", "protocol": PROTOCOL, "resources": types}))


def exchange(event: "Any", question: bytes) -> "Json":
    """Send a question, and serve look-ups until its answer comes. The connection is kept only if that succeeds."""
    connection, unread = kept.pop("connection", None) or (socket.socket(socket.AF_UNIX), None)
    try:
        if unread is None:
            unread = bytearray()
            connect(connection)
        send(connection, question)
        while True:
            message = receive(connection, unread)
            if message["is"] == "Answer":
                kept["connection"] = connection, unread
                return message
            if message["is"] in ("Lookup", "Fetch"):
                unsent = look_up(message) if message["is"] == "Lookup" else fetch(message)
            if message["is"] == "Validate":
                failure = first_failure(message["changes"], lambda change: prepare_change(event, change))
                send(connection, encode(failure or {"is": "Valid"}))
            elif message["is"] != "Heartbeat":
                send(connection, next_page(unsent))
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
        correction = ask(event, encode(failure))
        return apply_answer(event, correction) if correction else UNAVAILABLE
    if answer["restart_cycle"]:
        pbs.server().scheduler_restart_cycle()
    refusal: Optional[str] = answer["refusal"]
    return refusal


def decide(event: "Any", name: str) -> None:
    described = describe_event(event, name)
    message = {
        "is": "EventRequest",
        "event": described,
        "key": os.urandom(12).hex(),
        "sent": int(time.monotonic() * 1e9),
    }
    answer = ask(event, encode_within_limits(message, described["objects"].values(), "oversized"))
    refusal = apply_answer(event, answer) if answer else None if accepts_without_daemon(name) else UNAVAILABLE
    if refusal is not None:
        if name == "runjob" and event.requestor == "Scheduler" and "[" in event.job.id:
            # The scheduler would try a refused subjob again without end.
            pbs.server().scheduler_restart_cycle()
        event.reject(refusal)


def newest_segment() -> str:
    directory = STATE + "/spool"
    path: Optional[str] = kept.get("segment")
    if path is None or not os.path.exists(path) or os.path.getsize(path) >= SEGMENT_BYTES:
        newest = max([int(file[:-6]) for file in os.listdir(directory) if file.endswith(".jsonl")] or [1])
        path = f"{directory}/{newest:012}.jsonl"
        if os.path.exists(path) and os.path.getsize(path) >= SEGMENT_BYTES:
            path = f"{directory}/{newest + 1:012}.jsonl"
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
        os.chown(path, os.stat(directory).st_uid, -1)
        kept["segment"] = path
    return path


def spool(event: "Any", name: str) -> None:
    """Append the event to the newest segment. Only the server writes here, so there is no lock to wait for."""
    described = dict(describe_event(event, name), key=os.urandom(16).hex())
    # The first line break ends any record that a crash or a full disk left torn.
    record = encode_within_limits({"version": SPOOL_VERSION, "event": described}, described["objects"].values())
    unwritten, path, reserve = b"\n" + record + b"\n", "", STATE + "/reserve"
    while unwritten:
        try:
            path = path or newest_segment()
            with open(path, "ab", buffering=0) as file:
                unwritten = unwritten[file.write(unwritten) :]
        except OSError as error:
            # The daemon keeps that file to hold room for us. We free a block at a time, lest others take it.
            left = os.path.getsize(reserve) if os.path.exists(reserve) else 0
            if error.errno not in (errno.ENOSPC, errno.EDQUOT) or not left:
                raise
            os.truncate(reserve, max(0, left - 4096))


def main() -> None:
    event = pbs.event()
    name = next(name for name in EVENTS if getattr(pbs, name.upper(), None) == event.type)
    if "started" not in kept:
        kept["started"] = True
        codecs.register_error("strict", pass_bytes_through)
        # For this one event it was too late. qsub always sends variables, so without any, PBS has dropped them.
        if name == "queuejob" and event.job.Variable_List is None and event.job.Submit_arguments is not None:
            event.reject(
                "A variable of this job is not valid UTF-8, and could not be read this time. Please try again."
            )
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


main()
