"""Choosing the file that holds a student's agent, or saying why none can be chosen."""

import re
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath

from ...scenarios import InputError
from .syntax import outline

_SAMPLE = re.compile(
    r"(^|[\W_])(examples?|samples?|starters?|templates?|tests?|conftest|demos?|docs|opponents?"
    r"|baselines?|old|backup|bak|copy|checkpoints?|build)($|[\W_\d])",
    re.IGNORECASE,
)
"""Files and folders that come with an assignment, or that are left over from the work on it."""
_SHOWN = 6


def entry_file(files: Mapping[PurePosixPath, bytes], student: str) -> PurePosixPath:
    """Raises InputError where no file, or more than one, could be the agent."""
    visible = [path for path in files if not path.name.startswith(".")]
    code = {path: outline(files[path]) for path in visible if path.suffix.lower() == ".py"}
    notebooks = [path for path in visible if path.suffix.lower() == ".ipynb"]
    samples = {path for path in (*code, *notebooks) if _is_sample(path, student)}
    helpers = {name for path in samples & code.keys() for name in code[path].imports}
    if all(p.stem in helpers and not code[p].has_agent for p in code.keys() - samples) and (
        samples.issuperset(notebooks)
    ):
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
    if len(only := candidates or list(own)) == 1:
        return only[0]
    if own:
        raise InputError(f"none of its files defines an agent ({_listed(own)})")
    if notebooks:
        raise InputError(f"{_listed(notebooks)} is a notebook; save its agent as a .py file")
    raise InputError(f"it has no .py file, only {_listed(visible)}" if visible else "it is empty")


def _is_sample(path: PurePosixPath, student: str) -> bool:
    parts = path.with_suffix("").parts
    return any(_SAMPLE.search(part) and part.lower() != student.lower() for part in parts)


def _listed(paths: Iterable[PurePosixPath]) -> str:
    names = sorted(map(str, paths))
    return ", ".join(names[:_SHOWN]) + f" and {len(names) - _SHOWN:,} more" * (len(names) > _SHOWN)
