"""An agent's file with the files beside it that it imports, read once and run afresh on demand.

Running from these copies means that an edit in mid-run changes nothing, that the code can travel
to other machines, and that two agents can each have their own `helpers.py`.
"""

import ast
import builtins
import contextlib
import dataclasses
import functools
import hashlib
import importlib
import importlib.abc
import importlib.util
import itertools
import sys
import types
import warnings
from collections.abc import Iterator, Mapping, Sequence
from importlib.machinery import ModuleSpec
from pathlib import Path
from typing import Any

# One student's random.py or numpy.py must not stand in for the real one in a classmate's agent.
_RESERVED = {
    *sys.stdlib_module_names,
    "__main__",
    "outbid",
    "mesa",
    "numba",
    "numpy",
    "pandas",
    "scipy",
}
_numbers = itertools.count()


@dataclasses.dataclass(frozen=True)
class Bundle:
    main: str
    sources: Mapping[str, tuple[Path, bytes]]
    """The file and the text of each module, by its dotted name."""

    @classmethod
    def read(cls, path: Path, folder: Path | None = None) -> "Bundle":
        """Imports are looked for in `folder`, which is the file's own unless it is in a package."""
        path, folder = path.absolute(), (folder or path.parent).absolute()
        parts = path.relative_to(folder).with_suffix("").parts
        main = ".".join(part.replace(".", "_") for part in parts)
        package = _files(folder, parts[0]) if len(parts) > 1 else ()
        sources = {name: (file, file.read_bytes()) for name, file in [*package, (main, path)]}
        waiting = list(sources)
        while waiting:
            for name in _imports(sources[waiting.pop()][1]):
                for module, file in _files(folder, name):
                    if module not in sources:
                        sources[module] = file, file.read_bytes()
                        waiting.append(module)
        return cls(main, sources)

    @functools.cached_property
    def digest(self) -> str:
        texts = sorted((name, text) for name, (_, text) in self.sources.items())
        return hashlib.sha256(repr(texts).encode()).hexdigest()

    @contextlib.contextmanager
    def run(self) -> Iterator[types.ModuleType]:
        """The agent's module, freshly run. It and its neighbours are forgotten afterwards."""
        importer = _Importer(self)
        sys.meta_path.insert(0, importer)
        try:
            yield importlib.import_module(f"{importer.package}.{self.main}")
        finally:
            sys.meta_path.remove(importer)
            for name in importer.loaded:
                sys.modules.pop(name, None)


def parse(source: str | bytes) -> ast.Module:
    """A module's syntax, which is empty if it can't be parsed. Playing it will say why."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ast.Module([], [])


def _imports(source: bytes) -> set[str]:
    """The top-level names that a module imports anywhere."""
    nodes = list(ast.walk(parse(source)))
    names = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    for node in nodes:
        if isinstance(node, ast.ImportFrom):
            names.update([node.module] if node.module else (alias.name for alias in node.names))
    return {name.partition(".")[0] for name in names} - _RESERVED


def _files(folder: Path, name: str) -> Iterator[tuple[str, Path]]:
    if (folder / f"{name}.py").is_file():
        yield name, folder / f"{name}.py"
    elif (folder / name).is_dir() and (
        (folder / name / "__init__.py").is_file() or not importlib.util.find_spec(name)
    ):
        for file in sorted((folder / name).rglob("*.py")):
            parts = file.relative_to(folder).with_suffix("").parts
            yield ".".join(parts).removesuffix(".__init__"), file


@functools.lru_cache(maxsize=1024)
def _compile(file: Path, source: bytes) -> types.CodeType:
    return compile(source, file, "exec", dont_inherit=True)


class _Importer(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Serves a bundle as a package of its own, into which its plain imports are redirected."""

    def __init__(self, bundle: Bundle) -> None:
        self.package = f"_outbid_plugin_{next(_numbers)}"
        self.sources = {f"{self.package}.{name}": each for name, each in bundle.sources.items()}
        self.neighbours = {name.partition(".")[0] for name in bundle.sources} - _RESERVED
        self.loaded: list[str] = []

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        is_package = any(each.startswith(f"{name}.") for each in self.sources)
        if not is_package and name not in self.sources:
            return None
        self.loaded.append(name)
        is_package = is_package or self.sources[name][0].name == "__init__.py"
        return ModuleSpec(name, self, is_package=is_package)

    def exec_module(self, module: types.ModuleType) -> None:
        if module.__name__ in self.sources:
            file, source = self.sources[module.__name__]
            module.__file__ = str(file)
            vars(module)["__builtins__"] = {**vars(builtins), "__import__": self._import}
            exec(_compile(file, source), vars(module))

    def _import(
        self,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> types.ModuleType:
        top = name.partition(".")[0]
        if level or top not in self.neighbours:
            return __import__(name, globals, locals, fromlist, level)
        module = __import__(f"{self.package}.{name}", globals, locals, fromlist)
        return module if fromlist else sys.modules[f"{self.package}.{top}"]
