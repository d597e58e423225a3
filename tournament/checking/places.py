"""Finding the lines of an agent's source that a finding is about."""

import ast
import inspect
import linecache
import re
from collections.abc import Iterable, Iterator
from typing import Any

from ...agents.faults import at_line
from ...agents.plugins.bundles import parse

_UNSEEDED = re.compile(
    r"(.*\.)?(default_rng|Random|RandomState|SeedSequence|seed|PCG64|MT19937)\((seed=)?(None)?\)"
    r"|(.*\.)?(SystemRandom|urandom|uuid[14]|randbelow|secrets\.\w+)\(.*\)"
)
_OUTSIDE = re.compile(
    r"(.*\.)?((time|perf_counter|monotonic)(_ns)?|now|getpid|open|urlopen|read_text)\(.*\)"
)


def place(file: str, line: int | None) -> str:
    return at_line(file, line) if line else ""


def _tree(file: str) -> ast.Module:
    return parse("".join(linecache.getlines(file)))


def definition(code: Any) -> tuple[str, int]:
    """The file and the line of an agent's function, or of the method that makes its moves."""
    for each in (code, *(getattr(code, name, None) for name in ("choose", "learners", "__call__"))):
        if compiled := getattr(inspect.unwrap(each or code), "__code__", None):
            return compiled.co_filename, compiled.co_firstlineno
    return "", 0


def assignment(file: str, name: str) -> int | None:
    """The line that creates a variable, such as `seen`, `Class.seen` or a function's argument."""
    owner, _, key = name.rpartition(".")
    # The walk is breadth first, so a global comes before a local of the same name.
    nodes = list(ast.walk(_tree(file)))
    scopes = [node for node in nodes if getattr(node, "name", None) == owner]
    for node in [each for scope in scopes for each in ast.walk(scope)] if owner else nodes:
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and node.id == key:
            return node.lineno
        if isinstance(node, ast.arg | ast.FunctionDef) and key == _name(node):
            return node.lineno
    attributes = (node for node in nodes if isinstance(node, ast.Attribute) and node.attr == key)
    return min((node.lineno for node in attributes), default=None)


def _name(node: ast.arg | ast.FunctionDef) -> str:
    return node.arg if isinstance(node, ast.arg) else node.name


def unseeded_calls(files: Iterable[str]) -> Iterator[tuple[str, str]]:
    """The place and the text of each call that no seed controls, the likeliest first."""
    calls = [
        (place(file, node.lineno), ast.unparse(node))
        for file in files
        for node in ast.walk(_tree(file))
        if isinstance(node, ast.Call)
    ]
    for pattern in (_UNSEEDED, _OUTSIDE):
        yield from (call for call in calls if pattern.fullmatch(call[1]))
