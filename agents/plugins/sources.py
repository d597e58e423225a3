"""Where a plug-in's code comes from: a file, an installed module, or an object in this process."""

import abc
import contextlib
import functools
import hashlib
import importlib
import importlib.util
import pickle
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...scenarios.errors import InputError
from ...scenarios.settings import relative
from . import pickling
from .bundles import Bundle


class Source(abc.ABC):
    name: str
    """How the user named it."""

    stem: str
    """The entrant's name, if it is given none."""

    def reference(self, folder: Path) -> str:
        """What a tournament file in a folder would call it."""
        return self.name

    @abc.abstractmethod
    def digest(self) -> str:
        """Changes whenever the code does."""

    @abc.abstractmethod
    def load(self) -> contextlib.AbstractContextManager[Any]:
        """Run the code, and give the agent, or the module in which to look for it."""


def _attribute(module: Any, attribute: str) -> Any:
    return functools.reduce(getattr, attribute.split("."), module) if attribute else module


def _name(place: str, attribute: str) -> str:
    return f"{place}:{attribute}" if attribute else place


def _stem(module: str, attribute: str) -> str:
    return module if attribute in ("", "bid", "route") else attribute


class FileSource(Source):
    def __init__(self, path: Path, attribute: str = "", folder: Path | None = None) -> None:
        try:
            self.bundle = Bundle.read(path, folder)
        except OSError as error:
            raise InputError(f"can't read the agent {error.filename}: {error.strerror}") from None
        self.attribute = attribute
        self.name, self.stem = _name(path.name, attribute), _stem(path.stem, attribute)

    def reference(self, folder: Path) -> str:
        return _name(relative(self.bundle.sources[self.bundle.main][0], folder), self.attribute)

    def digest(self) -> str:
        return f"{self.bundle.digest}:{self.attribute}"

    @contextlib.contextmanager
    def load(self) -> Iterator[Any]:
        with self.bundle.run() as module:
            yield _attribute(module, self.attribute)


class PackageSource(Source):
    """A module of an installed package. It is imported once in each worker."""

    def __init__(self, module: str, attribute: str, folders: list[str]) -> None:
        self.module, self.attribute = module, attribute
        self.name, self.stem = _name(module, attribute), _stem(module.split(".")[-1], attribute)
        files = sorted(file for folder in folders for file in Path(folder).rglob("*.py"))
        self._digest = hashlib.sha256(b"\0".join(file.read_bytes() for file in files)).hexdigest()

    def digest(self) -> str:
        return f"{self._digest}:{self.name}"

    def load(self) -> contextlib.AbstractContextManager[Any]:
        module = importlib.import_module(self.module)
        return contextlib.nullcontext(_attribute(module, self.attribute))


class ObjectSource(Source):
    """A function, class or entrant from a script or a notebook. A worker gets a fresh copy."""

    def __init__(self, agent: Any) -> None:
        self.live = agent
        self.name = self.stem = getattr(agent, "__name__", type(agent).__name__)

    def digest(self) -> str:
        try:
            return pickling.digest(self.live)
        except (TypeError, pickle.PicklingError) as error:
            raise InputError(
                f"the agent {self.name} can't be sent to a worker ({error}); "
                "put it in a file of its own, and enter the file's path"
            ) from None

    def __getstate__(self) -> dict[str, Any]:
        pickled = vars(self).get("pickled") or pickling.dumps(self.live)
        return {"name": self.name, "stem": self.stem, "pickled": pickled}

    def load(self) -> contextlib.AbstractContextManager[Any]:
        state = vars(self)
        return contextlib.nullcontext(
            self.live if "live" in state else pickle.loads(state["pickled"])
        )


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
