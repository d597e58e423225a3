"""A submission's code: a copy of all its files, which is all that it can read."""

import dataclasses
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Any, Self

from ...core.settings import relative
from .imports import Scope
from .installed import is_library
from .sources import Files, Source, digest_of, run_file, unpack_for
from .syntax import outline

OWN = PurePosixPath("submission")
"""The folder of a student's files in the copy. The class's shared helpers lie beside it."""


@dataclasses.dataclass
class Submission(Source):
    """One student's files. They are not pickled with it, but unpacked once on each machine.

    Attributes:
        origin: The folder or the .zip of the whole class.
        stem: The student's name.
        name: The agent's file as it was handed in or, if there is none, what was.
        problem: Why it can't be entered, if it can't.
    """

    origin: Path
    stem: str
    name: str
    problem: str = ""
    files: Files = dataclasses.field(default_factory=dict, repr=False)
    main: PurePosixPath = OWN
    directory: PurePosixPath = OWN
    modules: frozenset[str] = frozenset()
    """The names of its own modules that it imports, which go before any others of those names."""
    imports: frozenset[str] = frozenset()
    levels: int = 0
    digest: str = ""
    folder: Path | None = None
    imports_late: bool = True

    @classmethod
    def of(
        cls, origin: Path, student: str, files: Mapping[PurePosixPath, bytes], main: PurePosixPath
    ) -> Self:
        code = [outline(text) for path, text in files.items() if path.suffix == ".py"]
        strings = {PurePosixPath(text) for found in code for text in found.strings}
        imports = {name for found in code for name in found.imports}
        packages = [path.parent for path in files if path.name == "__init__.py"]
        modules = [p.with_suffix("") for p in files if p.suffix == ".py" and p != main] + packages
        names = {path.name for path in modules if path.parent in main.parents}
        names &= imports | set(map(str, strings))
        # The student ran it from the folder in which most of the files that it names are found.
        folders = [each for each in main.parents if each.parts] or [PurePosixPath()]
        present = {*files, *(parent for path in files for parent in path.parents)}
        directory = max(reversed(folders), key=lambda f: sum(f / s in present for s in strings))
        contents = {str(path): data for path, data in files.items()}
        return cls(
            origin,
            student,
            str(main.relative_to(OWN) if main.is_relative_to(OWN) else main),
            files=contents,
            main=main,
            directory=directory,
            modules=frozenset(names),
            imports=frozenset(imports),
            levels=min(outline(files[main]).levels, len(main.parts) - 1),
            digest=digest_of({**contents, "": str(main).encode()}),
        )

    @property
    def group(self) -> str:
        return self.digest

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"files": {}}

    def reference(self, folder: Path) -> str:
        return f"{relative(self.origin, folder)}: {self.name}"

    def scope(self) -> Scope:
        folder = self.folder = self.folder or unpack_for(self, self.files)
        names = self.modules | ({self.main.stem} if not is_library(self.main.stem) else set())
        return Scope(
            [folder / each for each in self.main.parents], names, {}, folder / self.directory
        )

    def load(self, scope: Scope) -> Any:
        if self.problem:
            raise ImportError(self.problem)
        assert self.folder
        return run_file(scope, self.folder / self.main, self.levels)
