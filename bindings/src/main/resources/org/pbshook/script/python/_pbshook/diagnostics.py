"""Explains why a hook failed."""

from __future__ import annotations

import linecache
import re
import traceback

PYTHON_2 = "this is Python 2, and hooks run on Python 3"
PYTHON_2_SYNTAX = re.compile(
    rb"""^\s*(?:(?:print|exec)\s+[\w"'>]|except\s+[^:#]+,\s*\w+\s*:|raise\s+\w+\s*,)|<>|\b0[0-7]+\b|\b\d+L\b|\bur["']"""
)
PYTHON_2_MODULES = {"ConfigParser", "StringIO", "cStringIO", "cPickle", "commands", "httplib", "urllib2", "urlparse"}
PYTHON_2_NAMES = {"basestring", "execfile", "has_key", "iteritems", "itervalues", "long", "unicode", "xrange"}
REMOVED_MODULES = {"asynchat", "asyncore", "distutils", "imp", "smtpd"}


def describe(error: BaseException, sources: dict[str, bytes]) -> str:
    """Format the script's own traceback, without the binding's frames."""
    for path, source in sources.items():
        lines = [line.decode(errors="replace") for line in source.splitlines(keepends=True)]
        linecache.cache[path] = (len(source), None, lines, path)
    report = traceback.TracebackException.from_exception(error)
    part: traceback.TracebackException | None = report
    while part is not None:
        part.stack[:] = [frame for frame in part.stack if not frame.filename.startswith(("<pbshook>", "<frozen"))]
        part = part.__cause__ or part.__context__
    return ("".join(report.format()) + _hint(error)).rstrip()


def describe_syntax(error: Exception, source: bytes) -> str:
    message = f"{type(error).__name__}: {getattr(error, 'msg', error)}"
    number = getattr(error, "lineno", None) or 1
    line = b"".join(source.splitlines()[number - 1 : number])
    return f"{message} ({PYTHON_2})" if PYTHON_2_SYNTAX.search(line) else message


def advice(module: str) -> str:
    if module in PYTHON_2_MODULES:
        return f"there is no module '{module}': {PYTHON_2}"
    if module in REMOVED_MODULES:
        return f"module '{module}' was removed from Python 3.12, which hooks run on"
    return f"there is no module '{module}': copy it into lib/ if it is pure Python; a C extension cannot run here"


def _hint(error: BaseException) -> str:
    if isinstance(error, ModuleNotFoundError) and error.name:
        return advice(error.name)
    if isinstance(error, (NameError, AttributeError)) and PYTHON_2_NAMES & set(re.findall(r"'(\w+)'", str(error))[-1:]):
        return PYTHON_2
    if isinstance(error, SyntaxError) and PYTHON_2_SYNTAX.search((error.text or "").encode()):
        return PYTHON_2
    return ""
