"""Giving an agent the import path, the modules and the working directory that are its own.

Python's own import system does the work. A scope only puts these in place, and takes them away
again, so that the next match runs the agent's files afresh.
"""

import contextlib
import functools
import os
import sys
import types
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from typing import Any

from .installed import is_installed

KEPT = frozenset(
    {"__main__", "abc", "codecs", "io", "os", "site", "stat", *sys.builtin_module_names}
    | {"random", "numpy", "numba", "pandas", "scipy", "mesa", "outbid"}
)
"""No file of an agent's stands in for these: Python starts with them, or Outbid relies on them."""

_entered: list["Scope"] = []


class Scope:
    """An agent's view of `sys.path`, `sys.modules` and the working directory.

    Attributes:
        path: Its own part of `sys.path`, with any folders that it has added.
        modules: Its own modules, while the scope is not in force.
    """

    def __init__(
        self,
        path: Iterable[Path] = (),
        names: Iterable[str] = (),
        texts: Mapping[str, bytes] | None = None,
        directory: Path | None = None,
    ) -> None:
        """`names` are those of its top-level modules, and `texts` stand in for files, by path."""
        self.path, self.modules = list(map(str, path)), dict[str, types.ModuleType]()
        self._names, self._texts, self._directory = set(names) - KEPT, texts or {}, directory

    @contextlib.contextmanager
    def alone(self) -> Iterator[None]:
        """Put the scope in force, and any other out of sight."""
        others = _entered[:]
        for other in reversed(others):
            other._leave()
        try:
            with self.beside_others():
                yield
        finally:
            for other in others:
                other._enter()

    @contextlib.contextmanager
    def beside_others(self) -> Iterator[None]:
        self._enter()
        try:
            yield
        finally:
            self._leave()

    def _enter(self) -> None:
        self._outer_path, self._outer_directory = sys.path[:], Path.cwd()
        if self._directory:
            os.chdir(self._directory)
        taken = sys.modules.keys() & {*self._names, *self.modules}
        hidden = [name for name in sys.modules if name.partition(".")[0] in taken] if taken else []
        self._hidden = {name: sys.modules.pop(name) for name in hidden}
        self._outer_modules = set(sys.modules)
        sys.modules.update(self.modules)
        sys.path[:0] = self.path
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)
        _entered.append(self)

    def _leave(self) -> None:
        _entered.remove(self)
        sys.meta_path.remove(self)
        self.path = [each for each in sys.path if each in self.path or each not in self._outer_path]
        folders = tuple(f"{Path(each).absolute()}{os.sep}" for each in self.path)
        new = {name: sys.modules[name] for name in sys.modules.keys() - self._outer_modules}
        own = [name for name in new if name in self.modules or _is_within(new[name], folders)]
        self.modules = {name: sys.modules.pop(name) for name in own}
        sys.modules.update(self._hidden)
        sys.path[:] = self._outer_path
        if (directory := Path.cwd()) != self._outer_directory:
            self._directory = directory
            os.chdir(self._outer_directory)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: Any = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path, target)
        if spec and type(spec.loader) is SourceFileLoader and not is_installed(spec.loader.path):
            spec.loader = self.loader(name, spec.loader.path)
        return spec

    def loader(self, name: str, file: str) -> SourceFileLoader:
        return _TextLoader(name, file, self._texts.get(file))


def _is_within(module: object, folders: tuple[str, ...]) -> bool:
    # A lazy module may run code when it is asked for an attribute that it lacks.
    spec = getattr(module, "__dict__", {}).get("__spec__")
    if not isinstance(spec, ModuleSpec):
        return False
    place = spec.origin or next(iter(spec.submodule_search_locations or ()), "")
    return place.startswith(folders) and not is_installed(place)


class _TextLoader(SourceFileLoader):
    """Never runs a .pyc, which misses an edit that keeps the file's size and second."""

    def __init__(self, name: str, file: str, text: bytes | None) -> None:
        super().__init__(name, file)
        self._text = text

    def get_code(self, fullname: str) -> types.CodeType:
        return _compile(self.path, self.get_data(self.path) if self._text is None else self._text)


@functools.lru_cache(maxsize=1_024)
def _compile(file: str, text: bytes) -> types.CodeType:
    return compile(text, file, "exec", dont_inherit=True)
