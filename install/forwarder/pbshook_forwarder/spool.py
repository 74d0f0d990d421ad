"""Writes down the events whose verdict PBS ignores."""

import errno
import os

from pbshook_forwarder.daemon import STATE
from pbshook_forwarder.describe import describe_event, encode_within_limits
from pbshook_forwarder.native_hooks import running_natively

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Dict, Optional

SPOOL_VERSION = 1
SEGMENT_BYTES = 8 << 20

kept: "Dict[str, str]" = {}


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
    fields = {"version": SPOOL_VERSION, "event": described, "ran_natively": running_natively(name)}
    record = encode_within_limits(fields, described["objects"].values())
    # The first line break ends any record that a crash or a full disk left torn.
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
