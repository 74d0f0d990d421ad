# hook: event=queuejob order=5
"""Fails unless it runs with the configuration and the module of its own version."""

import paired_module
from pbshook import config

VERSION = 0
if not VERSION == paired_module.VERSION == config()["version"]:
    raise AssertionError("a mixed version")
