"""Choosing the file that holds a student's agent, or saying why none can be chosen."""

import re
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath

from ...core.errors import first_few
from ...scenarios import InputError
from .archives import EMPTY
from .syntax import outline

_SAMPLES = (
    "example|sample|starter|template|demo|doc|opponent|rival|baseline|random|dummy|old|backup|build"
)
_SAMPLE = re.compile(
    rf"({_SAMPLES})s?([\W_]?(agent|bot|code|player|file)s?)?[\W_\d]*"
    r"|(conf)?tests?([\W_].*)?|.*[\W_](test|old|backup|bak|copy|checkpoint)[\W\d]*",
    re.IGNORECASE,
)
"""Files and folders that come with an assignment, or that are left over from the work on it."""
_SHOWN = 6


def entry_file(files: Mapping[PurePosixPath, bytes], student: str) -> PurePosixPath:
    """Raises InputError where no file, or more than one, could be the agent."""
    visible = [path for path in files if not any(part.startswith(".") for part in path.parts)]
    code = {path: outline(files[path]) for path in visible if path.suffix.lower() == ".py"}
    unrunnable = [path for path in visible if path.name.lower().endswith((".ipynb", ".py.txt"))]
    samples = {path for path in (*code, *unrunnable) if _is_sample(path, student)}
    helpers = {name for path in samples & code.keys() for name in code[path].imports}
    only_helpers = all(p.stem in helpers and not code[p].has_agent for p in code.keys() - samples)
    if only_helpers and samples.issuperset(unrunnable):
        samples = set()  # A student who hands in nothing else has edited the starter in place.
    own = {path: found for path, found in code.items() if path not in samples}
    imported = {name for found in own.values() for name in found.imports}
    defining = [path for path, found in own.items() if found.has_agent]
    if not any(own[path].has_function for path in defining):
        defining += [
            p for p, found in own.items() if found.borrows_function and not found.has_agent
        ]
    # A class that another agent's file imports is a part of that agent.
    whole = [
        p for p in defining if own[p].has_function or imported.isdisjoint(p.with_suffix("").parts)
    ]
    candidates = whole or defining
    depth = min((len(path.parts) for path in candidates), default=100)
    for stem in ("agent", student.lower()):
        named = [p for p in own if p.stem.lower() == stem and len(p.parts) <= depth]
        named = [
            p for p in named if p in defining or own[p].borrows_function or stem not in imported
        ]
        if len(named) == 1 and (stem == "agent" or named[0] in candidates):
            return named[0]
    if len(candidates) > 1:
        raise InputError(f"it has several agents ({_listed(candidates)}); name one agent.py")
    if candidates or (len(own) == 1 and not samples and not unrunnable):
        return (candidates or list(own))[0]
    if unrunnable:
        raise InputError(f"{_listed(unrunnable)} can't be run; save its agent as agent.py")
    if own:
        passed = f", and {_listed(samples)} may be a sample; name yours agent.py" * bool(samples)
        raise InputError(f"none of its files defines an agent ({_listed(own)}){passed}")
    listed = _listed(path for path in files if path.name != EMPTY)
    raise InputError(f"it has no visible .py file, only {listed}" if listed else "it is empty")


def _is_sample(path: PurePosixPath, student: str) -> bool:
    parts = path.with_suffix("").parts
    if path.name.lower() == "agent.py":  # It may well be in the folder that it came in.
        parts = tuple(part for part in parts if not re.match("starter|template", part.lower()))
    return any(_SAMPLE.fullmatch(part) and part.lower() != student.lower() for part in parts)


def _listed(paths: Iterable[PurePosixPath]) -> str:
    return first_few(sorted(map(str, paths)), _SHOWN)
