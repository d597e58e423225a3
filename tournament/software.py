"""Hashes of the code that plays: Outbid's own, and the packages that are installed beside it."""

import functools
import importlib.metadata
import importlib.util
import json
import platform
import re
import sys
from collections.abc import Iterable
from importlib.machinery import ModuleSpec
from pathlib import Path
from typing import NamedTuple

from ..agents import BUILT_INS
from ..agents.plugins.installed import installed_path, within_site
from ..agents.plugins.sources import digest_of

_LAYERS = Path(__file__).parents[1]
_PLAYING = ("scenarios/**/*.py", "agents/**/*.py", "tournament/*match.py", "tournament/seeds.py")
_SOURCE = {
    path.relative_to(_LAYERS).as_posix(): path.read_bytes()
    for pattern in _PLAYING
    for path in _LAYERS.glob(pattern)
}
"""Read now, so that it is the source that this process has imported."""


@functools.cache
def _files_of(module: str) -> frozenset[str]:
    """A file of `agents/`, and those beside it that it imports."""
    file = f"agents/{module}.py"
    beside = set(re.findall(r"^from \.(\w+) import", _SOURCE.get(file, b"").decode(), re.MULTILINE))
    return frozenset({file}.union(*map(_files_of, beside)) & _SOURCE.keys())


@functools.cache
def built_in_digest(kind: type) -> str:
    return digest_of(
        {file: _SOURCE[file] for file in _files_of(kind.__module__.rpartition(".")[2])}
    )


@functools.cache
def engine_digest() -> str:
    """A hash of the source that every match runs, which is all but the built-ins' own files."""
    modules = [kind.__module__.rpartition(".")[2] for kind in BUILT_INS.values()]
    own = frozenset().union(*map(_files_of, modules)) - _files_of("base")
    return digest_of({file: text for file, text in _SOURCE.items() if file not in own})


@functools.cache
def source_digest() -> str:
    """A hash of the engine and the built-ins together."""
    return digest_of(_SOURCE)


@functools.cache
def versions(*packages: str) -> dict[str, str]:
    return {package: importlib.metadata.version(package) for package in packages}


def deciding_play() -> dict[str, str]:
    """What two machines must share to play a match alike, by its name in a message."""
    python = "{}.{}".format(*sys.version_info)
    numerics = versions("numba", "numpy", "scipy")
    return {"Outbid's source": source_digest()[:8], "Python": python, **numerics}


def environment() -> dict[str, str]:
    """The software and the machine, as a run's record gives them."""
    machine = {
        "python": platform.python_version(),
        "platform": f"{sys.platform} {platform.machine()}",
    }
    return versions("outbid", "mesa", "numba", "numpy", "scipy") | machine


def differences(theirs: dict[str, str], ours: dict[str, str]) -> str:
    """Such as "numpy 2.0.1, not 2.3.0". Nothing, if all that both name is the same."""
    changed = (name for name in ours if theirs.get(name, ours[name]) != ours[name])
    return "; ".join(f"{name} {theirs[name]}, not {ours[name]}" for name in changed)


class Editable(NamedTuple):
    spec: ModuleSpec
    paths: list[Path]


@functools.cache
def editable_packages() -> dict[str, Editable]:
    """Those that are installed from a project's own folder, by their top-level names."""
    packages = {}
    for record in (each for site in _sites() for each in site.glob("*.dist-info/direct_url.json")):
        if json.loads(record.read_bytes()).get("dir_info", {}).get("editable"):
            listed = importlib.metadata.PathDistribution(record.parent).read_text("top_level.txt")
            for name in set((listed or record.parent.name.partition("-")[0]).split()) - {"outbid"}:
                if (spec := importlib.util.find_spec(name)) and spec.origin:
                    paths = spec.submodule_search_locations or [spec.origin]
                    packages[name] = Editable(spec, list(map(Path, paths)))
    return packages


def installed_digest() -> str:
    """A hash of the installer's record of every package, and of the editable ones' source."""
    records = [file for site in _sites() for file in site.glob("*-info/RECORD")]
    listed = {each.name: b"" for site in _sites() for each in site.glob("*-info")}
    editable = (path for package in editable_packages().values() for path in package.paths)
    files = [file for path in editable for file in (path, *path.rglob("*.py")) if file.is_file()]
    return digest_of(listed | {str(file): file.read_bytes() for file in (*records, *files)})


def package_digest(name: str) -> str:
    """A hash of the sizes and times of an installed package's files, to show an edit in place."""
    files = [file for site in _sites() for file in (site / f"{name}.py", *(site / name).rglob("*"))]
    facts = {str(f): f.stat() for f in files if f.suffix != ".pyc" and f.is_file()}
    return digest_of({f: f"{s.st_size} {s.st_mtime_ns}".encode() for f, s in facts.items()})


def _sites() -> Iterable[Path]:
    return (Path(each) for each in installed_path() if within_site(each) == "")
