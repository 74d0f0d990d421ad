"""Evaluates a hook's expressions for the import check, but only those that change nothing outside the interpreter."""

from __future__ import annotations

import ast
import builtins
import importlib
import os
import pathlib
import sys
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, NoReturn

import pbs

MODULES = {"posixpath", "genericpath", "glob", "json", "platform", "site", "sysconfig"}
FUNCTIONS: list[Any] = [bool, dict, int, len, list, set, str, tuple, getattr, hasattr, isinstance]
FUNCTIONS += [os.getenv, os.listdir, pathlib.Path, pbs.get_pbs_conf]
PATH_METHODS = {"absolute", "as_posix", "exists", "glob", "is_dir", "is_file", "joinpath", "read_text", "resolve"}
FILE_METHODS = {"read", "readlines", "close"}


class Unknown(Exception):
    """Stands for a value that cannot be computed, and is raised to give up computing one."""


class Exit(BaseException):
    """The code certainly does not go on from here."""


def _exit(*_: object) -> NoReturn:
    raise Exit


def _open(file: Any, mode: str = "r", **options: Any) -> Any:
    if set(mode) - set("rbt") or not os.path.isfile(file):
        raise Unknown
    return open(file, mode, **options)  # noqa: SIM115


def _is_event(call: ast.Call) -> bool:
    return ast.unparse(call) == "pbs.event()"


class GuardCalls(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> ast.Call:
        self.generic_visit(node)
        node.func = ast.Call(ast.Name("__guard__", ast.Load()), [node.func], [])
        return node


class Evaluator:
    def __init__(
        self, event_type: int, call: Callable[..., Any], load: Callable[[str], Any], walked: tuple[type, ...]
    ) -> None:
        """`call` stands in for calling an object of a `walked` type, and `load` for importing a module."""
        event = SimpleNamespace(type=event_type, accept=_exit, reject=_exit)
        self.call, self.walked = call, walked
        self.stopped_early = False  # Whether the last expression that had no value may have calls left to make.
        self.substitutes: list[tuple[Any, Any]] = [
            (pbs.event, lambda: event),
            (_exit, _exit),
            (sys.exit, _exit),
            (builtins.open, _open),
            (importlib.import_module, lambda name: load(name)),
            (builtins.__import__, lambda name: load(name)),
        ]

    def evaluate(self, expression: ast.expr, scope: dict[str, Any]) -> Any:
        """Return the value, or Unknown."""
        try:
            tree = GuardCalls().visit(ast.parse(f"({ast.unparse(expression)})", mode="eval"))
            return eval(compile(ast.fix_missing_locations(tree), "", "eval"), {**scope, "__guard__": self.guard})
        except Exception as error:
            is_only_result = isinstance(error, Unknown) and error.args == ("result",)
            calls = sum(isinstance(part, ast.Call) and not _is_event(part) for part in ast.walk(expression))
            self.stopped_early = not is_only_result or (calls > 1 and not isinstance(expression, ast.IfExp))
            return Unknown

    def assign(self, target: ast.expr | None, value: Any, scope: dict[str, Any]) -> None:
        """Assign to names and to sys.path. Any other target is left alone."""
        if isinstance(target, ast.Name) and value is not Unknown:
            scope[target.id] = value
        elif isinstance(target, (ast.Name, ast.Tuple, ast.List)):
            for part in ast.walk(target):
                scope.pop(getattr(part, "id", ""), None)
            if isinstance(value, (tuple, list)):
                for part, item in zip(getattr(target, "elts", ()), value, strict=False):
                    self.assign(part, item, scope)
        elif target and ast.unparse(target).startswith("sys.path") and isinstance(value, list):
            exec(f"{ast.unparse(target)} = value", {"sys": sys, "value": value})

    def guard(self, function: Any) -> Any:
        if isinstance(function, self.walked):
            return lambda *arguments, **options: self.known(self.call(function, arguments, options))
        for original, substitute in self.substitutes:
            if function is original:
                return substitute
        owner, name = getattr(function, "__self__", None), getattr(function, "__name__", "")
        if (
            any(function is each for each in FUNCTIONS)
            or (getattr(function, "__module__", "") in MODULES and name != "dump")
            or (isinstance(owner, (str, list, tuple, dict, set)) and name != "sort")
            or (owner is os.environ and name == "get")
            or (isinstance(owner, pathlib.Path) and name in PATH_METHODS)
            or (hasattr(owner, "fileno") and name in FILE_METHODS)
        ):
            return function
        raise Unknown

    @staticmethod
    def known(value: Any) -> Any:
        if value is Unknown:
            raise Unknown("result")
        return value
