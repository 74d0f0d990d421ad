"""Answers the daemon's questions about the cluster, while the server waits."""

import functools
import time

import pbs

from pbshook_forwarder.describe import describe, encode, encode_within_limits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Iterable, Iterator, List

    from pbshook_forwarder.describe import Json

PAGE_BYTES = 1 << 20
PAGE_SECONDS = 0.05  # The daemon can stop a scan only between two pages.


class Lookups:
    """The look-ups of one event."""

    def __init__(self) -> None:
        self.unsent: Iterator[Json] = iter(())

    def answer(self, request: "Json") -> bytes:
        """Answer a Lookup, a Fetch or a More with the next page."""
        if request["is"] != "More":
            self.unsent = look_up(request) if request["is"] == "Lookup" else fetch(request)
        return next_page(self.unsent)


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
    """Describe some attributes of some objects, for the cluster cache."""
    kind, names, only = request["kind"], request["names"], request["attributes"]
    if kind == "server":
        found: Iterable[Any] = [pbs.server()]
    else:
        finder = any_server()
        found = getattr(finder, kind + "s")() if names is None else map(getattr(finder, kind), names)
    yield from (describe(owner, only) for owner in found if owner is not None)
    if request["counts"]:
        yield describe(pbs.server(), ("state_count", "total_jobs"))


@functools.lru_cache(maxsize=None)
def any_server() -> "Any":
    """Return a server for its methods alone. Building one for each event costs as much as fetching a queue."""
    return pbs.server()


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
