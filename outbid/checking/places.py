"""Finding the lines of an agent's source that a finding is about."""

import ast
import inspect
import linecache
import re
from collections.abc import Iterable, Iterator
from typing import Any

from ..agents.faults import at_line
from ..agents.plugins.syntax import parse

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
    return parse("".join(linecache.getlines(file))) or ast.Module([], [])


def definition(code: Any) -> tuple[str, int]:
    """The file and the line of an agent's function, or of the method that makes its moves."""
    for each in (code, *(getattr(code, name, None) for name in ("choose", "learners", "__call__"))):
        if compiled := getattr(inspect.unwrap(each or code), "__code__", None):
            return compiled.co_filename, compiled.co_firstlineno
    return "", 0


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
