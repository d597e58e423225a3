"""A folder of agents that strangers wrote."""

import ast
import contextlib
import logging
import os
from pathlib import Path

from ...scenarios import InputError
from .bundles import parse
from .plugin import Plugin
from .sources import FileSource

_FUNCTIONS = {"bid", "route", "choose", "learners"}


def submissions(
    folder: str | os.PathLike[str], taken: frozenset[str] = frozenset()
) -> list[Plugin]:
    """An isolated entrant for each agent in a folder: NAME.py, or a folder NAME that holds one.

    Files whose names begin with a dot or an underscore are left out, and so are helpers: files that
    another imports, and that define no agent. An entrant whose name is taken keeps its ".py".
    Anything else that is not entered is named in a warning.
    """
    root = Path(folder)
    try:
        entries = sorted(each for each in root.iterdir() if not each.name.startswith((".", "_")))
    except OSError as error:
        raise InputError(f"can't read the submissions in {root}: {error.strerror}") from None
    sources = {}
    for entry in entries:
        # One that can't be read is named below, and must not keep the others from playing.
        with contextlib.suppress(OSError, InputError):
            if found := agent_file(entry):
                sources[entry] = FileSource(found)
    imported = {
        file
        for source in sources.values()
        for name, (file, _) in source.bundle.sources.items()
        if name != source.bundle.main
    }
    entrants: dict[str, Plugin] = {}
    for entry, source in sources.items():
        file, text = source.bundle.sources[source.bundle.main]
        if file in imported and not _defines_agent(text):
            continue
        name = _as_name(entry.name if entry.is_dir() else entry.stem)
        while name in taken or name in entrants:
            name += ".py"
        entrants[name] = Plugin(name=name, source=source, settings={}, isolated=True)
    used = {part for file in imported for part in file.relative_to(root.absolute()).parts[:1]}
    if unused := [each.name for each in entries if each not in sources and each.name not in used]:
        names = ", ".join(map(_as_name, unused))
        logging.getLogger("outbid").warning(
            "Not entered, since no agent could be read there: %s", names
        )
    if not entrants:
        raise InputError(f"there are no agents in {root}: each is NAME.py or NAME/agent.py")
    return list(entrants.values())


def agent_file(entry: Path) -> Path | None:
    """A Python file itself or, in a folder, agent.py or the one file that defines an agent."""
    if not entry.is_dir():
        return entry if entry.suffix.lower() == ".py" and entry.is_file() else None
    if (entry / "agent.py").is_file():
        return entry / "agent.py"
    files = [each for depth in ("*.py", "*/*.py") for each in entry.glob(depth) if each.is_file()]
    agents = [each for each in files if _defines_agent(each.read_bytes())]
    return agents[0] if len(agents) == 1 else None


def _as_name(name: str) -> str:
    return "".join(each if each.isprintable() else "?" for each in name).strip()[:90] or "?"


def _defines_agent(text: bytes) -> bool:
    """Whether a file has an agent's function, or a class with an agent's methods."""
    body = parse(text).body
    members = [each for node in body if isinstance(node, ast.ClassDef) for each in node.body]
    return any(isinstance(n, ast.FunctionDef) and n.name in _FUNCTIONS for n in body + members)
