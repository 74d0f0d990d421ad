"""Tells which native hooks are being swapped or compared, and which of them get an event."""

import json
import os

import pbs

from pbshook_forwarder.daemon import STATE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import List

SWAPPING = STATE + "/swapping.json"
COMPARING = STATE + "/comparing.json"


def marked(path: str) -> "List[str]":
    if not os.access(path, os.F_OK):  # Cheaper than an exception.
        return []
    try:
        with open(path, encoding="utf-8") as file:
            return list(json.load(file)["hooks"])
    except (OSError, ValueError, KeyError):
        return []


def gets_event(hook: str, event: str) -> bool:
    """Read the file in which the server saves a hook's settings, apart from the defaults, as it changes them."""
    try:
        with open(f"{pbs.pbs_conf['PBS_HOME']}/server_priv/hooks/{hook}.HK", encoding="latin-1") as file:
            settings = dict(line.strip().partition("=")[::2] for line in file)
    except OSError:
        return False
    enabled = settings.get("enabled", "true") == "true" and "pending_delete" not in settings
    return enabled and event in settings.get("event", "").split(",")


def running_natively(event: str) -> "List[str]":
    """List the hooks whose copies must skip this event."""
    hooks = marked(SWAPPING)
    return hooks and [hook for hook in hooks if gets_event(hook, event)]
