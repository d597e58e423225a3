"""Where a plug-in's code comes from: a file, an installed module, or an object in this process."""

import abc
import functools
import hashlib
import importlib
import importlib.util
import pickle
import re
import shutil
import sys
import tempfile
import types
import weakref
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import Any, Self

from ...core.errors import InputError
from ...core.settings import relative
from ...scenarios.compiled.heartbeat import HEARTBEAT
from ..base import MetaStrategy
from . import pickling
from .archives import EMPTY
from .imports import KEPT, Scope
from .installed import is_library
from .syntax import outline

Files = Mapping[str, bytes]
"""The contents of files, by their paths within a folder, with forward slashes."""

COMPILED, COMMON = "compiled", "common"


class Source(abc.ABC):
    name: str
    """How the user named it."""

    stem: str
    """The entrant's name, if it is given none."""

    digest: str
    """A hash of the code that was read. What else the code reads is recorded as it plays."""

    folder: Path | None = None
    """The folder of its files, if it has one."""

    imports_late = False
    """Whether it may need its scope while it plays."""

    @property
    @abc.abstractmethod
    def group(self) -> str:
        """With whom it may share a process.

        A COMPILED agent runs no Python while it plays, so it may join anyone. COMMON agents have
        no import path of their own and seed nothing, so they may join each other. Any other group
        is the agent's alone.
        """

    def reference(self, folder: Path) -> str:
        """What a tournament file in a folder would call it."""
        return self.name

    def current(self) -> Self:
        """The code as it stands now. Later edits do not reach the result."""
        return self

    def scope(self) -> Scope:
        return Scope()

    @abc.abstractmethod
    def load(self, scope: Scope) -> Any:
        """Run the code in its scope, and give the agent, or the module in which to look for it."""


def digest_of(files: Files) -> str:
    """A hash of some files, in which Python source is the same with any system's line ends."""
    hashes = sorted((path, _digest(path, data)) for path, data in files.items())
    return hashlib.sha256(repr(hashes).encode()).hexdigest()


def _digest(path: str, data: bytes) -> str:
    plain = data.replace(b"\r\n", b"\n") if path.endswith(".py") else data
    return hashlib.sha256(plain).hexdigest()


def unpack(files: Files, folder: Path) -> None:
    for path, data in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        if PurePosixPath(path).name != EMPTY:
            (folder / path).write_bytes(data)


def unpack_for(owner: object, files: Files) -> Path:
    """A copy of some files, which lasts as long as an object."""
    folder = Path(tempfile.mkdtemp(prefix="outbid-", dir=HEARTBEAT.folder))
    weakref.finalize(owner, shutil.rmtree, folder, ignore_errors=True)
    unpack(files, folder)
    return folder


def run_file(scope: Scope, file: Path, levels: int) -> types.ModuleType:
    """Import an agent's file under its own name, in as many packages as its imports climb."""
    if levels:
        sys.path.append(str(file.parents[levels]))
        return importlib.import_module(".".join(file.with_suffix("").parts[-levels - 1 :]))
    name = file.stem.replace(".", "_")
    name = f"{name}_agent" if name in sys.modules or name in sys.stdlib_module_names else name
    loader = scope.loader(name, str(file))
    spec = importlib.util.spec_from_file_location(name, file, loader=loader)
    assert spec
    module = sys.modules[name] = scope.modules[name] = importlib.util.module_from_spec(spec)
    if HEARTBEAT.folder:
        # A class that was pickled while the file ran as a script is filed under `__main__`.
        vars(sys.modules["__main__"])["__getattr__"] = functools.partial(getattr, module)
    loader.exec_module(module)
    return module


def _attribute(module: Any, attribute: str) -> Any:
    return functools.reduce(getattr, attribute.split("."), module) if attribute else module


def _name(place: str, attribute: str) -> str:
    return f"{place}:{attribute}" if attribute else place


def _stem(module: str, attribute: str) -> str:
    return module if attribute in ("", "bid", "route", "drive") else attribute


class FileSource(Source):
    """A file, with the files beside it that it imports. These travel with it to other machines."""

    folder: Path

    def __init__(self, path: Path, attribute: str = "", folder: Path | None = None) -> None:
        """`folder` is its import root, which is the file's own unless it is in a package."""
        self.path, self.attribute = path.absolute(), attribute
        self.folder = (folder or path.parent).absolute()
        self.name, self.stem = _name(path.name, attribute), _stem(path.stem, attribute)
        self._main = self.path.relative_to(self.folder).as_posix()
        try:
            self.files = _with_imports(self.folder, self._main)
        except OSError as error:
            raise InputError(f"can't read the agent {error.filename}: {error.strerror}") from None
        self.digest = f"{digest_of(self.files)}:{attribute}"
        self.imports_late = any(outline(text).imports_late for text in self.files.values())

    @functools.cached_property
    def group(self) -> str:
        found = outline(self.files[self._main])
        if self.attribute:
            compiled = self.attribute in found.meta_strategies
        else:
            compiled = bool(found.meta_strategies) and not (
                found.has_function or found.borrows_function
            )
        return COMPILED if compiled else f"{self.path}:{self.digest}"

    def reference(self, folder: Path) -> str:
        return _name(relative(self.path, folder), self.attribute)

    def current(self) -> Self:
        return type(self)(self.path, self.attribute, self.folder) if self.path.exists() else self

    def scope(self) -> Scope:
        if not all((self.folder / path).is_file() for path in self.files):
            self.folder = unpack_for(self, {f"own/{k}": v for k, v in self.files.items()}) / "own"
        texts = {str(self.folder / path): text for path, text in self.files.items()}
        names = {PurePosixPath(path).parts[0].removesuffix(".py") for path in self.files}
        if is_library(stem := PurePosixPath(self._main).stem):
            names.discard(stem)
        return Scope([self.folder], names, texts)

    def load(self, scope: Scope) -> Any:
        levels = self._main.count("/") or outline(self.files[self._main]).levels
        return _attribute(run_file(scope, self.folder / self._main, levels), self.attribute)


def _with_imports(folder: Path, main: str) -> dict[str, bytes]:
    files = {main: (folder / main).read_bytes()}
    waiting = {*outline(files[main]).imports, *PurePosixPath(main).parts[:-1][:1]}
    seen = set(KEPT)
    while waiting := waiting - seen:
        seen.add(name := waiting.pop())
        for file in _module_files(folder, name):
            text = files[file.relative_to(folder).as_posix()] = file.read_bytes()
            waiting |= outline(text).imports
    return files


def _module_files(folder: Path, name: str) -> Iterator[Path]:
    if (file := folder / f"{name}.py").is_file():
        # Another agent whose file is named after a library does not stand in for it.
        if not (outline(file.read_bytes()).has_function and is_library(name)):
            yield file
    elif (folder / name / "__init__.py").is_file() or (
        (folder / name).is_dir() and not is_library(name)
    ):
        yield from filter(Path.is_file, sorted((folder / name).rglob("*.py")))


class PackageSource(Source):
    """A module of an installed package. It is imported once in each process."""

    def __init__(self, module: str, attribute: str, folders: list[str]) -> None:
        self.module, self.attribute, self._folders = module, attribute, folders
        self.name, self.stem = _name(module, attribute), _stem(module.split(".")[-1], attribute)
        files = {
            f"{index}/{file.relative_to(folder).as_posix()}": file.read_bytes()
            for index, folder in enumerate(folders)
            for file in Path(folder).rglob("*.py")
        }
        self.digest = f"{digest_of(files)}:{self.name}"
        self._seeds = any(re.search(rb"\bseed\(", text) for text in files.values())

    @property
    def group(self) -> str:
        return self.digest if self._seeds else COMMON

    def current(self) -> Self:
        return type(self)(self.module, self.attribute, self._folders)

    def load(self, scope: Scope) -> Any:
        return _attribute(importlib.import_module(self.module), self.attribute)


class ObjectSource(Source):
    """A function, class or entrant from a script or a notebook. A worker gets a fresh copy."""

    def __init__(self, agent: Any) -> None:
        self.live = agent
        self.name = self.stem = getattr(agent, "__name__", type(agent).__name__)

    @functools.cached_property
    def _snapshot(self) -> tuple[str, bytes]:
        try:
            return pickling.snapshot(self.live)
        except (TypeError, pickle.PicklingError) as error:
            raise InputError(
                f"the agent {self.name} can't be sent to a worker ({error}); "
                "put it in a file of its own, and enter the file's path"
            ) from None

    @property
    def digest(self) -> str:  # type: ignore[override]
        return self._snapshot[0]

    @functools.cached_property
    def group(self) -> str:
        if isinstance(self.live, MetaStrategy):
            return COMPILED
        return self.digest if b"seed" in self._snapshot[1] else COMMON

    def current(self) -> Self:
        return type(self)(self.live)

    def __getstate__(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in ("name", "stem", "group", "_snapshot")}

    def load(self, scope: Scope) -> Any:
        if hasattr(self, "live"):
            return self.live
        agent, modules = pickle.loads(self._snapshot[1])
        scope.modules |= modules
        sys.modules.update(modules)
        return agent


def find_source(reference: str, folder: Path) -> Source | None:
    """The source that "mine.py", "mine.py:Class" or "package.module:Class" names, if any."""
    place, _, attribute = reference.rpartition(":")
    if not place or not (attribute or "_").replace(".", "").isidentifier():
        place, attribute = reference, ""
    if place.lower().endswith(".py"):
        return FileSource(folder / Path(place).expanduser(), attribute)
    if ":" not in reference or not all(part.isidentifier() for part in place.split(".")):
        return None
    beside = folder.joinpath(*place.split(".")).with_suffix(".py")
    if beside.is_file():
        return FileSource(beside, attribute, folder)
    # Only the top level is looked up, because a look inside a package would run its code here.
    top = place.partition(".")[0]
    if (spec := importlib.util.find_spec(top)) is None:
        raise InputError(f"the agent {reference!r} needs the module {top!r}, which isn't installed")
    if spec.submodule_search_locations is None and spec.origin and spec.origin.endswith(".py"):
        return FileSource(Path(spec.origin), attribute)
    return PackageSource(place, attribute, list(spec.submodule_search_locations or ()))
