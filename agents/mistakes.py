"""Short messages, with the author's file and line, for mistakes in a compiled agent."""

import contextlib
import functools
import inspect
import re
from collections.abc import Iterator
from typing import Any

from ..scenarios.compiled import CompileError, Members, Record, is_inline
from .faults import AgentError, at_line, place_of

_PARAMETERS = {"choose": ["learner"], "learn": ["learner", "feedback"], "bid": ["mine", "theirs"]}
_CAUSES = {
    r"NRT required|nrt\.|only accept returning|>>> (ones|zeros|empty|full|array)": (
        "compiled methods can't make arrays or lists; declare a field, and fill it"
    ),
    r"Unknown attribute '(\w+)' of type": r"`\1` is not a field, nor a method marked @inline",
    r"Cannot resolve setattr: \(.*\)\.(\w+)": r"`\1` can't be set: declare it as a field, and give "
    "it a number",
    r"Untyped global name '(\w+)': Cannot determine": r"compiled code can't use `\1`; "
    "if it is your own function, mark it @inline",
    r"NameError: (name '\w+' is not defined)": r"\1",
    r"Cannot cast none to": "it must return a number on every path",
    r"(compiled code may [^\n]*)": r"\1",
    r"(?s).*>>> (\w+\([^\n]*\))": r"numba can't compile \1",
}


@functools.cache
def check_methods(kind: type[Record]) -> None:
    """Raises AgentError if the game could not call a method that is plainly meant for it."""
    methods = {
        name: each
        for name, each in inspect.getmembers(kind)
        if (is_inline(each) or inspect.isfunction(each)) and not name.startswith("__")
    }
    for name in _PARAMETERS.keys() & methods.keys():
        wanted = [p for p in _PARAMETERS[name] if p != "learner" or not issubclass(kind, Members)]
        if not is_inline(methods[name]):
            raise AgentError(f"`{name}` must be marked @inline", methods[name])
        if _code(methods[name]).co_argcount != 1 + len(wanted):
            signature = ", ".join(["self", *wanted])
            raise AgentError(f"it must be `{name}({signature})`", methods[name])
    own = [each for each in methods.values() if not _is_inherited(each)]
    called = {name for each in own for name in _code(each).co_names}
    idle = [
        name
        for name, each in methods.items()
        if name not in {*called, *_PARAMETERS}
        and each in own
        and (is_inline(each) or {"learner", "feedback"} & set(_code(each).co_varnames))
    ]
    moves = "choose" in methods or "bid" in methods
    if idle and not (moves and "learn" in methods):
        missing = "learn" if moves else "choose"
        message = f"nothing calls `{idle[0]}`, and there is no `{missing}`; rename it"
        raise AgentError(message, methods[idle[0]])
    if issubclass(kind, Members) and not moves and "learn" not in methods:
        raise AgentError(f"{kind.__name__} has no method `choose`")


def _is_inherited(method: Any) -> bool:
    return str(inspect.unwrap(method).__module__).startswith("outbid.")


def _code(method: Any) -> Any:
    return inspect.unwrap(method).__code__


@contextlib.contextmanager
def compiling(kind: type[Record], method: str) -> Iterator[None]:
    """Cut numba's pages on a user's method down to a line."""
    try:
        yield
    except CompileError as error:
        if kind.__module__.startswith("outbid."):
            raise
        text = re.sub(r"\x1b\[[\d;]*m", "", str(error))
        found = ((re.search(pattern, text), words) for pattern, words in _CAUSES.items())
        lines = (line for line in text.splitlines() if line.strip() and "pipeline" not in line)
        cause = next((each.expand(words) for each, words in found if each), None) or next(lines)
        own = _code(getattr(kind, method)).co_filename
        places = re.findall(r'File "([^"\n]*)", line (\d+)', text)
        place = next((at_line(*each) for each in places if own.endswith(each[0].lstrip("./"))), "")
        raise AgentError(f"{place or place_of(getattr(kind, method))}{cause:.300}") from None
