"""What a trusted agent read as it played, and whether that still reads the same."""

import functools
import hashlib
import os
import stat
import sys
from collections.abc import Mapping, Sequence
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Literal, NamedTuple

from ..agents.plugins.installed import is_installed, within_site
from ..agents.plugins.plugin import Plugin
from ..agents.plugins.sources import digest_of
from ..agents.plugins.submissions import submission_of

Kind = Literal[
    "file",
    "time",
    "link",
    "listing",
    "installed",
    "module",
    "variable",
    "variables",
    "server",
    "unknown",
]

OWN = "<agent>"
"""A path that begins with this lies in the agent's folder, and moves with it."""

EDITED, REWRITTEN = "edited", "rewritten"
"""In place of a digest: it changed during the run, or the agent itself changes it."""

SHELL = frozenset({"_", "OLDPWD", "PWD", "SHLVL"})
"""Variables that a shell keeps changing. They count only if an agent asks for them by name."""

_LARGEST = 256_000_000
"""A larger file is known by its size and its time."""

# The recorder replaces `os.stat`.
_stat = os.stat


class Input(NamedTuple):
    kind: Kind
    name: str
    """A path, which is relative if the agent gave it so, or a module's or a variable's name. For
    an input of unknown kind, it is what the agent did."""

    def change(self, digest: str) -> str:
        """Why an agent's matches can't be reused, if this input no longer has that digest."""
        name = self.name.removeprefix(f"{OWN}{os.sep}").replace(OWN, "its folder")
        if self.kind == "unknown":
            return name
        if digest == REWRITTEN:
            return f"it rewrites {name}"
        words = {"module": "the module ", "variable": "the variable ", "listing": "the files in "}
        words |= {"time": "the time of ", "link": "the link ", "variables": "the set of variables"}
        return f"{words.get(self.kind, '')}{name} changed"


Inputs = dict[Input, str]
"""The digest of each input."""

SERVER = Input("server", "")


def folder_of(plugin: Plugin) -> Path | None:
    """The folder that an agent's inputs are named from. A submission's files are not inputs."""
    return None if submission_of(plugin) else plugin.source.folder


def merged(known: Inputs, new: Inputs) -> Inputs:
    """What must be written to bring the known inputs up to date."""
    changes = {}
    for each, digest in new.items():
        old = known.get(each, digest)
        if old != digest:
            digest = REWRITTEN if REWRITTEN in (old, digest) else EDITED
        if digest != known.get(each):
            changes[each] = digest
    return changes


def current(
    each: Input,
    folder: Path | None,
    variables: Mapping[str, str] = os.environ,
    path: Sequence[str] = sys.path,
) -> str:
    """The digest that an input has now, for an agent in a folder."""
    name = each.name.replace(OWN, str(folder), 1) if each.name.startswith(OWN) else each.name
    match each.kind:
        case "file":
            return file_digest(name)
        case "time" | "link":
            try:
                return str(
                    _stat(name).st_mtime_ns if each.kind == "time" else Path(name).readlink()
                )
            except (OSError, ValueError):
                return "absent"
        case "variables":
            return _hash(repr(sorted(variables.keys() - SHELL)))
        case "listing":
            return listing_digest(name)
        case "installed":
            sites = (Path(site, name) for site in path if within_site(site) == "")
            return next(
                (file_digest(str(file)) for file in sites if os.access(file, os.F_OK)), "absent"
            )
        case "module":
            return _origin(name, folder, path)
        case "variable":
            return _hash(f"{name}={variables[name]}") if name in variables else "absent"
    return "" if each == SERVER else "never the same"


def file_digest(path: str) -> str:
    try:
        facts = _stat(path)
        if not stat.S_ISREG(facts.st_mode):
            return "not a file"
        if facts.st_size > _LARGEST:
            return f"{facts.st_size} {facts.st_mtime_ns}"
        return _content(path, facts.st_ino, facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns)
    except (OSError, ValueError):
        return "absent"


@functools.lru_cache(maxsize=16_384)
def _content(path: str, *state: int) -> str:
    if path.endswith(".py"):
        return digest_of({".py": Path(path).read_bytes()})[:32]
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def listing_digest(path: str) -> str:
    try:
        return _hash(repr(sorted(set(os.listdir(path)) - {"__pycache__"})))  # noqa: PTH208
    except (OSError, ValueError):
        return "absent"


def _origin(module: str, folder: Path | None, path: Sequence[str]) -> str:
    """Where a top-level module is found. What is read there is an input of its own."""
    spec = PathFinder.find_spec(module, [*[str(folder)] * bool(folder), *path])
    if not spec:
        return "absent"
    place = spec.origin or next(iter(spec.submodule_search_locations or ()))
    return "installed" if is_installed(place) else portable(place, folder)


def portable(path: str, folder: Path | None) -> str:
    """A path as an input names it."""
    if folder and f"{path}{os.sep}".startswith(f"{folder}{os.sep}"):
        return OWN + path[len(str(folder)) :]
    return path


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()[:32]
