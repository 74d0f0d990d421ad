"""Turns the server's objects and events into JSON."""

import json

import pbs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Dict, Iterable, Optional, Sequence, Tuple

    Json = Dict[str, Any]

MAX_BYTES = 32 << 20  # Of one event or object, as JSON.
MAX_ATTRIBUTES = 100_000  # Of one object. Each variable counts.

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
EVENT_NAMES = {getattr(pbs, name.upper(), None): name for name in EVENTS}
NOT_ATTRIBUTES = ("id", "resvid", "name", "_name", "_connect_server", "failed_mom_list", "succeeded_mom_list")
to_json = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode


def set_values(owner: "Any", only: "Optional[Sequence[str]]" = None) -> "Iterable[Tuple[str, Any]]":
    """List an object's attributes or a list's resources. Newer servers keep those that are set in one place."""
    values = vars(owner).get("__pad_values") or {name: getattr(owner, name, None) for name in only or owner.attributes}
    items = values.items() if only is None else [(name, values.get(name)) for name in only]
    return [(name, value) for name, value in items if value is not None and name not in NOT_ATTRIBUTES]


def describe(owner: "Any", only: "Optional[Sequence[str]]" = None) -> "Json":
    attributes: Dict[str, str] = {}
    for name, value in set_values(owner, only):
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


def encode(value: "Json") -> bytes:
    # Lone surrogates, which stand for bytes that are not UTF-8, become JSON's own escapes.
    return to_json(value).encode("utf-8", "backslashreplace")


def encode_if_within_limits(value: "Json", objects: "Iterable[Json]") -> "Optional[bytes]":
    for each in objects:
        if len(each["attributes"]) > MAX_ATTRIBUTES:
            return None
    body = encode(value)
    return body if len(body) <= MAX_BYTES else None


def encode_within_limits(value: "Json", objects: "Iterable[Json]") -> bytes:
    """Encode a value. If it is too large, its objects lose their variables and the ends of long values."""
    body = encode_if_within_limits(value, objects)
    if body:
        return body
    for each in objects:
        attributes = each["attributes"].items()
        each["attributes"] = {key: text[: 1 << 16] for key, text in attributes if not key.startswith("Variable_List.")}
    return encode(value)
