"""Finds the imports of a hook that would fail here, without running the hook.

The check walks the hook's code for one type of event. It follows calls to the hook's own functions, and evaluates what
is harmless (see harmless.py), so it knows sys.path and the branches that depend on the event's type. Where it cannot
evaluate a condition, it takes both branches. It walks the site's own modules too, and really imports packages.
"""

from __future__ import annotations

import ast
import importlib.util
import json
import os
import sys
from collections import Counter
from types import ModuleType
from typing import Any

from _pbshook import bridge, diagnostics
from _pbshook.harmless import Evaluator, Exit, Unknown

MAX_ITERATIONS = 50
STANDARD_LIBRARY = os.path.dirname(os.__file__)
Scope = dict[str, Any]


class Function:
    """A function or class that the walked code has defined."""

    def __init__(self, node: ast.FunctionDef | ast.ClassDef, scope: Scope, file: str) -> None:
        self.node, self.scope, self.file = node, scope, file


class Return(Exit):
    """A function certainly returns here. The value is the argument, if it is known."""


class FailedImport(BaseException):
    def __init__(self, error: BaseException, file: str, line: int) -> None:
        self.error, self.file, self.line = error, file, line


class Walker:
    def __init__(self, event_type: int, findings: dict[tuple[str, int, str], bool]) -> None:
        self.evaluator = Evaluator(event_type, self.call, self.load, (Function,))
        self.findings = findings  # Whether each is a problem, and not only a remark.
        self.modules: dict[str, ModuleType] = {}
        self.calls: Counter[ast.AST] = Counter()
        self.active: set[ast.AST] = set()
        self.file, self.line = "", 0

    def walk_hook(self, file: str) -> None:
        try:
            self.walk_file(file, {"__name__": "builtins"})
        except FailedImport as failure:
            self.report(failure, is_problem=True)

    def walk_file(self, file: str, scope: Scope) -> None:
        with open(file, "rb") as source:
            tree = ast.parse(source.read(), file)
        self.walk_branch(tree.body, scope, file)

    def walk_branch(self, statements: list[ast.stmt], scope: Scope, file: str) -> None:
        """Walk code that may not run, or whose end is not the end of its caller."""
        try:  # noqa: SIM105
            self.walk(statements, scope, file)
        except Exit:
            pass

    def walk(self, statements: list[ast.stmt], scope: Scope, file: str) -> None:
        for statement in statements:
            self.file, self.line = file, statement.lineno
            self.step(statement, scope, file)

    def step(self, node: ast.stmt, scope: Scope, file: str) -> None:
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            self.bind_import(node, scope)
        elif isinstance(node, (ast.FunctionDef, ast.ClassDef)):
            scope[node.name] = Function(node, scope, file)
        elif isinstance(node, ast.If):
            test = self.value(ast.UnaryOp(ast.Not(), node.test), scope)
            if test is Unknown:
                self.walk_either([node.body, node.orelse], scope, file)
            else:
                self.walk(node.orelse if test else node.body, scope, file)
        elif isinstance(node, ast.Try):
            self.walk_try(node, scope, file)
        elif isinstance(node, ast.For):
            items = self.value(node.iter, scope)
            for item in list(items)[:MAX_ITERATIONS] if isinstance(items, (list, tuple, set, dict)) else [Unknown]:
                self.evaluator.assign(node.target, item, scope)
                self.walk_branch(node.body, scope, file)
        elif isinstance(node, ast.With):
            for item in node.items:
                self.evaluator.assign(item.optional_vars, self.value(item.context_expr, scope), scope)
            self.walk(node.body, scope, file)
        elif isinstance(node, (ast.While, ast.Match)):
            self.walk_either([part.body for part in getattr(node, "cases", [node])] + [[]], scope, file)
        elif isinstance(node, ast.Return):
            raise Return(self.value(node.value, scope) if node.value else None)
        elif isinstance(node, (ast.Raise, ast.Break, ast.Continue)):
            raise Exit
        elif isinstance(node, (ast.Assign, ast.AnnAssign, ast.AugAssign, ast.Expr)) and node.value:
            self.evaluate_statement(node, node.value, scope, file)

    def evaluate_statement(self, node: ast.stmt, expression: ast.expr, scope: Scope, file: str) -> None:
        targets = [node.target] if isinstance(node, (ast.AnnAssign, ast.AugAssign)) else getattr(node, "targets", [])
        if isinstance(node, ast.AugAssign):
            expression = ast.BinOp(ast.parse(ast.unparse(node.target), mode="eval").body, node.op, expression)
        value = self.value(expression, scope)
        for target in targets:
            self.evaluator.assign(target, value, scope)
        if value is Unknown and ast.unparse(node).startswith("sys.path"):
            self.findings[file, node.lineno, "the check cannot tell which directory this puts on sys.path"] = False

    def walk_either(self, branches: list[list[ast.stmt]], scope: Scope, file: str) -> None:
        """Walk branches of which any may run. A name that they leave with different values becomes unknown."""
        before = dict(scope)
        outcomes = []
        for branch in branches:
            scope.update(before)
            try:
                self.walk(branch, scope, file)
                outcomes.append(dict(scope))
            except Exit:
                pass
        scope.update(outcomes[-1] if outcomes else before)
        for name, value in list(scope.items()):
            if not isinstance(value, Function) and any(each.get(name, value) is not value for each in outcomes):
                del scope[name]

    def walk_try(self, node: ast.Try, scope: Scope, file: str) -> None:
        try:
            self.walk(node.body + node.orelse, scope, file)
        except FailedImport as failure:
            handler = next((each for each in node.handlers if _catches(each, failure.error)), None)
            if handler is None or not _expects_failure(handler, node.body):
                raise
            has_substitute = any(isinstance(part, (ast.Import, ast.ImportFrom)) for part in handler.body)
            # The native hook has the C extension, so without a substitute this copy would behave differently.
            self.report(failure, is_problem=_extension_error(failure.error) is not None and not has_substitute)
            self.walk(handler.body, scope, file)
        self.walk(node.finalbody, scope, file)

    def value(self, expression: ast.expr, scope: Scope) -> Any:
        """Evaluate an expression. If that is not possible, walk every function that the expression mentions."""
        value = self.evaluator.evaluate(expression, scope)
        if value is Unknown and self.evaluator.stopped_early:
            for part in ast.walk(expression):
                if isinstance(part, (ast.Name, ast.Attribute)) and _is_dotted_name(part):
                    self.visit(self.evaluator.evaluate(part, scope), ast.unparse(part), scope)
        return value

    def visit(self, found: object, name: str, scope: Scope) -> None:
        for each in found.values() if isinstance(found, dict) else found if isinstance(found, list) else [found]:
            if isinstance(each, Function) and not self.calls[each.node]:
                self.call(each, (), {})
        module, _, member = name.rpartition(".")
        if member.startswith("pbs_") and getattr(scope.get(module), "__name__", "") == "pbs_ifl":
            self.findings[self.file, self.line, f"{name}() cannot be called here: use pbs.server()"] = True

    def call(self, function: Function, arguments: tuple[Any, ...], options: Scope) -> Any:
        node, place = function.node, (self.file, self.line)
        self.calls[node] += 1
        if node in self.active or self.calls[node] > MAX_ITERATIONS:
            return Unknown
        self.active.add(node)
        try:
            return self.walk_definition(node, dict(function.scope), function.file, arguments, options)
        finally:
            self.active.remove(node)
            self.file, self.line = place

    def walk_definition(
        self, node: ast.FunctionDef | ast.ClassDef, scope: Scope, file: str, arguments: tuple[Any, ...], options: Scope
    ) -> Any:
        if isinstance(node, ast.ClassDef):
            for method in node.body:
                name = getattr(method, "name", "").lower()
                if isinstance(method, ast.FunctionDef) and "execjob" not in name and "exechost" not in name:
                    self.walk_definition(method, dict(scope), file, (), {})
            return Unknown
        names = [parameter.arg for parameter in node.args.posonlyargs + node.args.args + node.args.kwonlyargs]
        for name in names:
            scope.pop(name, None)
        scope.update(zip(names, arguments, strict=False), **options)
        try:
            self.walk(node.body, scope, file)
        except Exit as end:
            is_only_exit = sum(isinstance(part, ast.Return) for part in ast.walk(node)) == 1
            return end.args[0] if isinstance(end, Return) and is_only_exit else Unknown
        return Unknown

    def bind_import(self, node: ast.Import | ast.ImportFrom, scope: Scope) -> None:
        for alias in node.names:
            if isinstance(node, ast.Import):
                module, top = self.load(alias.name), alias.name.partition(".")[0]
                scope[alias.asname or top] = module if alias.asname else self.load(top)
            elif node.module and not node.level:
                self.bind_member(self.load(node.module), alias, scope)

    def bind_member(self, module: ModuleType, alias: ast.alias, scope: Scope) -> None:
        if alias.name == "*":
            scope.update({name: value for name, value in vars(module).items() if not name.startswith("_")})
        elif hasattr(module, alias.name):
            scope[alias.asname or alias.name] = getattr(module, alias.name)
        elif hasattr(module, "__path__"):
            scope[alias.asname or alias.name] = self.load(f"{module.__name__}.{alias.name}")
        elif module.__name__ not in self.modules:
            error = ImportError(f"module '{module.__name__}' has no name '{alias.name}' here")
            raise FailedImport(error, self.file, self.line)

    def load(self, name: str) -> ModuleType:
        """Walk a module of the site's, which may use the event as it loads. Import any other module."""
        file, line = self.file, self.line
        try:
            spec = None if name in self.modules or name in sys.modules else importlib.util.find_spec(name)
            if spec and spec.origin and _is_site_module(name, spec.origin):
                module = self.modules[name] = ModuleType(name)
                module.__file__ = spec.origin
                self.walk_file(spec.origin, vars(module))
            if name in self.modules:
                return self.modules[name]
            module = importlib.import_module(name)
            if spec:
                self.note_extensions(module)
            return module
        except (Exception, SystemExit) as error:
            raise FailedImport(error, file, line) from None
        finally:
            self.file, self.line = file, line

    def note_extensions(self, package: ModuleType) -> None:
        for directory in getattr(package, "__path__", ()):
            if not directory.startswith(STANDARD_LIBRARY):
                found = [file for _, _, files in os.walk(directory) for file in files if file.endswith(".so")]
                for file in found[:1]:
                    text = f"package '{package.__name__}' loads without its C extension {file}, which cannot run here"
                    self.findings[self.file, self.line, text] = False

    def report(self, failure: FailedImport, is_problem: bool) -> None:
        error = _extension_error(failure.error) or failure.error
        if isinstance(error, ModuleNotFoundError) and error.name:
            text = diagnostics.advice(error.name) if is_problem else f"there is no module '{error.name}'"
        else:
            text = str(error) if isinstance(error, ImportError) else f"the import fails: {error!r}"
        self.findings[failure.file, failure.line, text + ("" if is_problem else "; the hook handles that")] = is_problem


def _is_site_module(name: str, file: str) -> bool:
    if not file.endswith(".py") or file.startswith(STANDARD_LIBRARY) or file.endswith("/__init__.py"):
        return False
    with open(file, "rb") as source:
        text = source.read()
    return b"import pbs" in text or b"from pbs" in text or ("." not in name and b"sys.meta_path" not in text)


def _is_dotted_name(node: ast.expr) -> bool:
    return isinstance(node, ast.Name) or (isinstance(node, ast.Attribute) and _is_dotted_name(node.value))


def _extension_error(error: BaseException | None) -> BaseException | None:
    """Find the C extension behind an error, which a package may have wrapped in an error of its own."""
    while error is not None and not getattr(error, "is_extension", False):
        error = error.__cause__ or error.__context__
    return error


def _names(handler: ast.ExceptHandler) -> set[str]:
    return {part.id for part in ast.walk(handler.type) if isinstance(part, ast.Name)} if handler.type else set()


def _catches(handler: ast.ExceptHandler, error: BaseException) -> bool:
    return handler.type is None or any(cls.__name__ in _names(handler) for cls in type(error).__mro__)


def _expects_failure(handler: ast.ExceptHandler, guarded: list[ast.stmt]) -> bool:
    """Tell a handler for an optional module from one that gives up, or that guards the whole hook."""
    parts = list(ast.walk(handler))
    gives_up = any(isinstance(part, ast.Raise) or getattr(part, "attr", "") == "reject" for part in parts)
    only_imports = all(isinstance(part, (ast.Import, ast.ImportFrom, ast.Assign)) for part in guarded)
    return not gives_up and (only_imports or bool(_names(handler) & {"ImportError", "ModuleNotFoundError"}))


def check(event_types: list[int]) -> None:
    """Check the hook in whose name the caller runs, and pass the findings to the host."""
    file = sys._getframe(1).f_code.co_filename
    findings: dict[tuple[str, int, str], bool] = {}
    path, modules = list(sys.path), set(sys.modules)
    try:
        for event_type in event_types:
            Walker(event_type, findings).walk_hook(file)
    finally:
        # The next hook must not find what only this hook has put on sys.path.
        added = tuple(f"{entry}/" for entry in sys.path if entry not in path)
        for name in set(sys.modules) - modules:
            if str(vars(sys.modules[name]).get("__file__")).startswith(added):
                del sys.modules[name]
        sys.path[:] = path
    rows = [{"file": f, "line": line, "text": text, "problem": bad} for (f, line, text), bad in findings.items()]
    bridge.events.call("findings", json.dumps(rows))
