"""Checks and applies what hooks have assigned."""

import functools

import pbs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, List, Optional

    from pbshook_forwarder.describe import Json


@functools.lru_cache(maxsize=1000)
def queue_named(name: str, queue_type: "Any") -> "Any":
    """Stand in for a queue. PBS wants only its name, and looking it up costs half as much as a whole event."""
    methods = {
        "__str__": lambda _: name,
        "__getattribute__": lambda _, key: queue_type if key == "__class__" else getattr(pbs.server().queue(name), key),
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
