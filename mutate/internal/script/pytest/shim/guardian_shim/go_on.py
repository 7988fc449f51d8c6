"""Has a test carry on after a check that fails, so that one run tells how many do."""

from __future__ import annotations

import ast
import builtins
import inspect
import itertools
from types import CodeType, FunctionType
from typing import Iterator

from .job import log

# A loop may rely on a failure to end it.
MOST_FAILURES = 1000
failures = itertools.count()


def is_check(statement: ast.AST) -> bool:
    if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call):
        return getattr(statement.value.func, "attr", "").startswith("assert")
    return isinstance(statement, ast.Assert)


def may_expect_failure(node: ast.AST) -> bool:
    """A function inside a test may be called by anything."""
    if isinstance(node, (ast.With, ast.AsyncWith)):
        return any(word in ast.dump(item).lower() for item in node.items for word in ("raises", "suppress"))
    return isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)) or bool(getattr(node, "handlers", None))


class Catcher(ast.NodeTransformer):
    def visit(self, node: ast.AST) -> ast.AST:
        if not is_check(node):
            return node if may_expect_failure(node) else self.generic_visit(node)
        assert isinstance(node, ast.stmt)
        guard = ast.parse(
            f"try: pass\nexcept AssertionError as __guardian__: __guardian_failed__(__guardian__, {node.lineno})"
        ).body[0]
        assert isinstance(guard, ast.Try)
        for part in ast.walk(guard):
            ast.copy_location(part, node)
        guard.body = [node]
        return guard


def codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_in(constant)


def failed(error: AssertionError, line: int) -> None:
    if next(failures) >= MOST_FAILURES:
        raise error
    log.write("caught", name=str(line), text=str(error))


def allow(test: object) -> None:
    """Compiles a test's function anew. One that has no source stays as it is."""
    function = inspect.unwrap(getattr(test, "__func__", test)) if callable(test) else None
    if not isinstance(function, FunctionType):
        return
    vars(builtins).update(__guardian_failed__=failed)
    old = function.__code__
    try:
        with open(old.co_filename, "rb") as file:
            tree = ast.parse(file.read())
    except (OSError, SyntaxError):
        return
    for node in list(ast.walk(tree)):
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)) and node.name == old.co_name:
            Catcher().generic_visit(node)
    for new in codes_in(compile(tree, old.co_filename, "exec", dont_inherit=True)):
        if (new.co_name, new.co_firstlineno, new.co_freevars) == (old.co_name, old.co_firstlineno, old.co_freevars):
            function.__code__ = new
