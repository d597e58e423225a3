"""The agents that a class, or any strangers, have handed in."""

import collections
import contextlib
import functools
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from ...core.errors import at
from ...scenarios import InputError
from ..base import MetaStrategy
from .archives import Tree, list_files, list_zip
from .course_exports import by_student, is_export
from .entry_file import entry_file
from .installed import is_library
from .plugin import Plugin
from .sources import FileSource
from .submission_source import OWN, Submission
from .syntax import outline

MOST_BYTES, MOST_BYTES_EACH = 2_000_000_000, 200_000_000

Contents = dict[PurePosixPath, bytes]


def submissions(
    folder: str | os.PathLike[str], taken: frozenset[str] = frozenset()
) -> list[Plugin]:
    """A sandboxed entrant for each student in a folder or a .zip.

    A student has NAME.py, a folder NAME or NAME.zip, or files as Canvas, Moodle or Gradescope name
    them. One whose agent can't be told is an entrant too, which a run disqualifies with the reason.
    An entrant whose name is taken keeps its ".py".
    """
    entrants: dict[str, Plugin] = {}
    for source in read_submissions(Path(folder)).values():
        name = "".join(c if c.isprintable() else "?" for c in source.stem).strip()[:80] or "?"
        while name in taken or name in entrants:
            name += ".py"
        entrants[name] = Plugin(name=name, source=source, settings={}, isolated=True)
    return list(entrants.values())


def submission_of(agent: MetaStrategy) -> Submission | None:
    source = agent.source if isinstance(agent, Plugin) else None
    return source if isinstance(source, Submission) else None


def is_sandboxed(agent: MetaStrategy, trust_submissions: bool) -> bool:
    is_isolated = isinstance(agent, Plugin) and agent.isolated
    return is_isolated and submission_of(agent) is not None and not trust_submissions


def submission_from(source: FileSource) -> Submission:
    """A file and those that it imports, as if they had been handed in."""
    files = {OWN / path: text for path, text in source.files.items()}
    main = OWN / source.path.relative_to(source.folder).as_posix()
    return Submission.of(source.path, source.stem, files, main)


def as_they_stand(agents: Iterable[MetaStrategy]) -> Iterator[MetaStrategy]:
    """The entrants with their code as it is now. Later edits do not reach the result."""
    read = functools.cache(read_submissions)
    for agent in agents:
        if (old := submission_of(agent)) and old.origin.suffix != ".py" and old.origin.exists():
            yield agent.model_copy(update={"source": read(old.origin).get(old.stem, old)})
        elif isinstance(agent, Plugin):
            yield agent.model_copy(update={"source": agent.source.current()})
        else:
            yield agent


def read_submissions(origin: Path) -> dict[str, Submission]:
    """A class's submissions, each by a stem of its own."""
    with at(f"the submissions in {origin}"):
        tree = list_files(origin)
        students, rest = by_student(tree if origin.is_dir() else _unwrapped(tree))
        try:
            found = list(_Class(origin.absolute(), students, rest).read())
        except _TooLargeError:
            raise InputError(f"they have more than {MOST_BYTES // 10**9} GB in all") from None
        if not found:
            raise InputError("there are none; each is NAME.py or NAME/agent.py")
    by_stem: dict[str, Submission] = {}
    for each in sorted(found, key=lambda each: each.stem):
        while each.stem in by_stem:  # Such as ada.py beside a folder ada.
            each.stem += ".py"
        by_stem[each.stem] = each
    return by_stem


def _unwrapped(tree: Tree) -> Tree:
    """A .zip of the class's folder, without that folder. It could also be one student's."""
    while not is_export(tree):
        work = {path: entry for path, entry in tree.items() if not _is_note(path)}
        inner = {PurePosixPath(*path.parts[1:]): entry for path, entry in work.items()}
        if len({path.parts[0] for path in work}) != 1:
            break
        if not inner.keys().isdisjoint(map(PurePosixPath, ("", "agent.py"))):
            break
        tree = inner
    return tree


def _is_note(path: PurePosixPath) -> bool:
    """A tournament file, a read-me or a hidden file at the top of a class's folder."""
    top = path.parts[0].lower()
    return top.startswith(".") or (
        len(path.parts) == 1 and bool(re.match(r"readme\b|.*\.toml$", top))
    )


class _Class:
    """What lies at the top of a class's folder: students' work, and helpers that they share."""

    def __init__(self, origin: Path, students: dict[str, Tree], rest: Tree) -> None:
        self._origin, self._students, self._size = origin, students, 0
        self._tops: dict[str, Tree] = collections.defaultdict(dict)
        for path, entry in rest.items():
            if not _is_note(path):
                self._tops[path.parts[0]][path] = entry
        for top, tree in list(self._tops.items()):
            names = {path.name for path in tree}
            if names & {"results.sqlite", "pyvenv.cfg"} and not any(map(_is_work, names)):
                del self._tops[top]  # Outbid's own output, or the organiser's environment.
        self._helpers: dict[str, Contents] = {}
        self._used: set[str] = set()

    def read(self) -> Iterator[Submission]:
        tops, code = self._tops, {}
        for top, tree in tops.items():
            try:
                code[top] = self._contents({p: tree[p] for p in tree if p.suffix.lower() == ".py"})
            except InputError:
                code[top] = {PurePosixPath("agent.py"): b""}  # Its own row will say why.
        self._helpers = {top: files for top, files in code.items() if _may_be_helper(top, files)}
        left = [top for top in tops if not top.startswith("_")]
        for student, tree in self._students.items():
            yield self._submission(student, tree)
        agents = [top for top in left if top not in self._helpers and (code[top] or _is_zip(top))]
        stems = {PurePosixPath(top).stem: top for top in agents}
        named: dict[str, list[str]] = {top: [] for top in agents}
        for top, tree in tops.items():
            is_other_file = top not in named and PurePosixPath(top) in tree
            if is_other_file and (owner := _named_after(top, stems)):
                named[owner].append(top)
        for top in agents:
            yield self._entry(top, named[top])
        taken = set(agents).union(*named.values())
        for top in left:
            if top not in taken and top not in self._used:
                yield self._entry(top, [])

    def _entry(self, top: str, named: list[str]) -> Submission:
        tree = self._tops[top]
        is_file = PurePosixPath(top) in tree
        if is_file and top.lower().endswith(".py"):
            return self._loose(top, named)
        own = tree if is_file else {path.relative_to(top): entry for path, entry in tree.items()}
        return self._submission(PurePosixPath(top).stem if is_file else top, own)

    def _loose(self, top: str, named: list[str]) -> Submission:
        """NAME.py, with the files at the top that are named after it, such as NAME_weights.npy."""
        main = PurePosixPath(top)
        own = {path: entry for each in (top, *named) for path, entry in self._tops[each].items()}
        try:
            files = self._contents(own)
            return Submission.of(self._origin, _name(main.stem), self._shared(files) | files, main)
        except InputError as error:
            return Submission(self._origin, _name(main.stem), top, f"not entered: {error}")

    def _submission(self, student: str, tree: Tree) -> Submission:
        try:
            files = self._contents(_unzipped(tree))
            main = entry_file(files, student)
            own = {OWN / path: data for path, data in files.items()}
            return Submission.of(self._origin, _name(student), self._shared(own) | own, OWN / main)
        except InputError as error:
            return Submission(self._origin, _name(student), student, f"not entered: {error}")

    def _shared(self, own: Contents) -> Contents:
        """The helpers that some files import, and the data files at the top that helpers name."""
        shared: Contents = {}
        waiting = [(text, False) for path, text in own.items() if path.suffix == ".py"]
        seen = {part for path in own for part in path.parts}
        while waiting:
            text, is_helper = waiting.pop()
            found = outline(text)
            names = found.imports | (found.strings if "importlib" in found.imports else set())
            modules = {f"{name}{end}" for name in names for end in (".py", "")}
            data = {name for name in found.strings if is_helper and self._is_data(name)}
            for top in sorted((modules & self._helpers.keys() | data) - seen):
                seen.add(top)
                self._used.add(top)
                shared |= (files := self._contents(self._tops[top]))
                waiting += [(text, True) for path, text in files.items() if path.suffix == ".py"]
        return shared

    def _is_data(self, name: str) -> bool:
        return not _is_work(name) and PurePosixPath(name) in self._tops.get(name, ())

    def _contents(self, tree: Tree) -> Contents:
        if (size := sum(entry.size for entry in tree.values())) > MOST_BYTES_EACH:
            raise InputError(
                f"it has {size // 10**6:,} MB, and the limit is {MOST_BYTES_EACH // 10**6}"
            )
        if clash := {parent for path in tree for parent in path.parents}.intersection(tree):
            raise InputError(f"{min(clash)} is both a file and a folder")
        self._size += size
        if self._size > MOST_BYTES:
            raise _TooLargeError
        return {path: entry.read() for path, entry in tree.items()}


class _TooLargeError(Exception):
    """The whole class is too large, which is no one student's fault."""


def _unzipped(tree: Tree) -> Tree:
    """A student's files, with those within any .zip of theirs that holds code."""
    zips = [path for path in tree if _is_zip(path.name) and tree[path].size <= MOST_BYTES_EACH]
    has_code, whole = any(path.suffix.lower() == ".py" for path in tree), dict(tree)
    for path in zips:
        # Beside code, a .zip that can't be opened may be the agent's own data.
        with contextlib.suppress(*[InputError] * has_code), at(path.name):
            inner = list_zip(tree[path].read())
            if not has_code or any(each.suffix.lower() == ".py" for each in inner):
                place = path.with_suffix("") if has_code or zips[1:] else path.parent
                whole = {place / each: entry for each, entry in inner.items()} | whole
                if not has_code:
                    del whole[path]
    return whole


def _may_be_helper(top: str, code: Contents) -> bool:
    """A file or a package that defines no agent, and hides no library."""
    if not code or is_library(top.removesuffix(".py")):
        return False
    return not any(
        path.name == "agent.py" or outline(text).has_agent or outline(text).borrows_function
        for path, text in code.items()
    )


def _named_after(top: str, stems: dict[str, str]) -> str | None:
    """The loose agent after which a file that is not code is named, as with ada.py and ada.pdf."""
    starts = [top[: found.start()] for found in re.finditer(r"[\W_]", top)]
    owners = [stems[start] for start in reversed(starts) if start in stems]
    if owners and not _is_work(top) and not top.lower().endswith((".pdf", ".doc", ".docx")):
        return owners[0]
    return stems.get(PurePosixPath(top).stem)


def _is_work(name: str) -> bool:
    return name.lower().endswith((".py", ".ipynb", ".zip"))


def _is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def _name(student: str) -> str:
    """macOS spells an accent as a character of its own, and a name must not change with that."""
    return unicodedata.normalize("NFC", student)
