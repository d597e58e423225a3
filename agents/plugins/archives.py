"""Listing the files in a folder or a .zip, without reading them or trusting their names."""

import functools
import io
import lzma
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ...scenarios import InputError

MOST_FILES = 100_000
LONGEST_PATH, LONGEST_NAME, DEEPEST = 1_000, 255, 30

EMPTY = ".empty"
"""The name that stands for the contents of a folder that has no files."""

_JUNK = {"__pycache__", "__macosx", "node_modules", "thumbs.db", "desktop.ini", ".ds_store", ".git"}
_JUNK |= {".ipynb_checkpoints", ".idea", ".mypy_cache", ".pytest_cache", ".ruff_cache"}
_ENVIRONMENT = {"pyvenv.cfg", "conda-meta"}
"""In a folder that holds one of these, the parts of a Python environment are left out."""
_PARTS = {"bin", "conda-meta", "etc", "include", "lib", "lib64", "library", "scripts", "share"}
_DAMAGE = zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError


class Entry(NamedTuple):
    size: int
    read: Callable[[], bytes]
    """Raises InputError."""


Tree = dict[PurePosixPath, Entry]
"""Files by their paths. Python environments, and what systems and tools leave, are not in it."""


def list_files(path: Path) -> Tree:
    try:
        if path.is_dir():
            return _limited(_walk(path, PurePosixPath(), path))
        return list_zip(path)
    except OSError as error:
        raise InputError(f"can't read it: {error.strerror}") from None


def list_zip(data: bytes | Path) -> Tree:
    try:
        archive = zipfile.ZipFile(io.BytesIO(data) if isinstance(data, bytes) else data)
    except _DAMAGE:
        raise InputError("it is neither a folder nor a whole .zip") from None
    members = {_safe(each.filename): each for each in archive.infolist() if each.filename != "./"}
    homes = {p.parent for path in members for p in (path, path.parent) if p.name in _ENVIRONMENT}

    def is_kept(path: PurePosixPath) -> bool:
        return not any(_is_junk(part.name, part.parent in homes) for part in (path, *path.parents))

    tree = _limited(
        (path, Entry(each.file_size, functools.partial(_read, path, archive.read, each)))
        for path, each in members.items()
        if not each.is_dir() and is_kept(path)
    )
    folders = {path for path, each in members.items() if each.is_dir()}
    folders |= {parent for path in members for parent in path.parents[:-1]}
    empty = folders - {parent for path in tree for parent in path.parents}
    return tree | {path / EMPTY: Entry(0, bytes) for path in empty if is_kept(path)}


def _safe(name: str) -> PurePosixPath:
    path = PurePosixPath(name.replace("\\", "/"))
    if path.is_absolute() or ".." in path.parts or not path.parts or name[1:2] == ":":
        raise InputError(f"the path {name!r:.100} leads out of the .zip")
    longest = max(len(part.encode(errors="replace")) for part in path.parts)
    if len(name) > LONGEST_PATH or longest > LONGEST_NAME or len(path.parts) > DEEPEST:
        raise InputError(
            f"the path {name!r:.100} is too long: the limits are {LONGEST_PATH:,} characters, "
            f"{LONGEST_NAME} bytes for a name, and {DEEPEST} folders"
        )
    return path


def _is_junk(name: str, in_environment: bool) -> bool:
    lower = name.lower()
    return lower in _JUNK or name.startswith("._") or (in_environment and lower in _PARTS)


def _walk(folder: Path, place: PurePosixPath, own: Path) -> Iterator[tuple[PurePosixPath, Entry]]:
    """The organiser's links at the top are followed. A student's can't lead out of their folder."""
    names = sorted(each.name for each in folder.iterdir())
    is_environment = not _ENVIRONMENT.isdisjoint(names)
    kept = [name for name in names if not _is_junk(name, is_environment)]
    if place.parts and not kept:
        yield place / EMPTY, Entry(0, bytes)
    for path in (folder / name for name in kept if len(place.parts) < DEEPEST):
        inner, linked = place / path.name, bool(place.parts) and path.is_symlink()
        if path.is_dir() and not linked and os.access(path, os.R_OK):
            yield from _walk(path, inner, own if place.parts else path.resolve())
        elif path.is_dir() and not linked:
            yield inner / "*", Entry(0, functools.partial(_read, inner, os.listdir, path))
        elif path.is_file() and (not linked or path.resolve().is_relative_to(own)):
            read = functools.partial(_read, inner, Path.read_bytes, path)
            yield inner, Entry(path.stat().st_size, read)
        elif place.parts:
            yield place / EMPTY, Entry(0, bytes)


def _read(path: PurePosixPath, reader: Callable[..., object], source: object) -> bytes:
    try:
        return reader(source)  # type: ignore[return-value]
    except (OSError, *_DAMAGE) as error:
        cause = "it has a password" if "encrypted" in str(error) else getattr(error, "strerror", "")
        raise InputError(f"can't read {path.name or 'it'}: {cause or 'it is damaged'}") from None


def _limited(entries: Iterator[tuple[PurePosixPath, Entry]]) -> Tree:
    tree: Tree = {}
    for path, entry in entries:
        if len(tree) == MOST_FILES:
            raise InputError(f"it holds more than {MOST_FILES:,} files")
        tree[path] = entry
    return tree
