"""Explains why a hook failed, or why it cannot run here."""

from __future__ import annotations

import ast
import importlib.machinery
import importlib.util
import linecache
import os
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


def missing_imports(source: bytes) -> list[tuple[int, str]]:
    """List the imports outside any function, `if` or `try` that would fail."""
    tree = ast.parse(source)
    # The hook may put directories on sys.path before it imports from them.
    texts = [node.value for node in ast.walk(tree) if isinstance(node, ast.Constant) and isinstance(node.value, str)]
    directories = [text for text in texts if text.startswith("/") and "\0" not in text and os.path.isdir(text)]
    missing = []
    for node in tree.body:
        names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        if isinstance(node, ast.ImportFrom) and node.module:
            names = [node.module]
        for name in names:
            reason = _why_missing(name.partition(".")[0], directories)
            if reason:
                missing.append((node.lineno, reason))
    return missing


def _why_missing(module: str, directories: list[str]) -> str:
    try:
        if module == "_pbs_v1" or importlib.machinery.PathFinder.find_spec(module, directories):
            return ""
        return "" if importlib.util.find_spec(module) else _advice(module)
    except ImportError as error:
        return str(error)


def _advice(module: str) -> str:
    if module in PYTHON_2_MODULES:
        return f"there is no module '{module}': {PYTHON_2}"
    if module in REMOVED_MODULES:
        return f"module '{module}' was removed from Python 3.12, which hooks run on"
    return f"there is no module '{module}': copy it into lib/ if it is pure Python; a C extension cannot run here"


def _hint(error: BaseException) -> str:
    if isinstance(error, ModuleNotFoundError) and error.name and "C extension" not in str(error):
        return _advice(error.name)
    if isinstance(error, (NameError, AttributeError)) and PYTHON_2_NAMES & set(re.findall(r"'(\w+)'", str(error))[-1:]):
        return PYTHON_2
    if isinstance(error, SyntaxError) and PYTHON_2_SYNTAX.search((error.text or "").encode()):
        return PYTHON_2
    return ""
