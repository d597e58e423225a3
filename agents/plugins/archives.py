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

_JUNK = {"__pycache__", "__macosx", "node_modules", "thumbs.db", "desktop.ini", ".ds_store"}
_MARKS = {"pyvenv.cfg", "conda-meta", "results.sqlite"}
"""A folder that holds one of these is an environment, or Outbid's own output."""
_DAMAGE = zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError


class Entry(NamedTuple):
    size: int
    read: Callable[[], bytes]
    """Raises InputError."""


Tree = dict[PurePosixPath, Entry]
"""Files by their paths. Hidden folders, environments and systems' leavings are not in it."""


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
    members = {_safe(each.filename): each for each in archive.infolist() if not each.is_dir()}
    skipped = {path.parent for path in members if path.name in _MARKS} - {PurePosixPath()}
    return _limited(
        (path, Entry(each.file_size, functools.partial(_read, path, archive.read, each)))
        for path, each in members.items()
        if not _is_junk(path.name) and not any(_is_junk(part, True) for part in path.parts[:-1])
        if skipped.isdisjoint(path.parents)
    )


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


def _is_junk(name: str, is_folder: bool = False) -> bool:
    return name.lower() in _JUNK or name.startswith("." if is_folder else "._")


def _walk(folder: Path, place: PurePosixPath, own: Path) -> Iterator[tuple[PurePosixPath, Entry]]:
    """The organiser's links at the top are followed. A student's can't lead out of their folder."""
    names = sorted(os.listdir(folder))  # noqa: PTH208
    if place.parts and (_MARKS.intersection(names) or len(place.parts) > DEEPEST):
        return
    for path in (folder / name for name in names):
        linked = bool(place.parts) and path.is_symlink()
        if _is_junk(path.name, is_folder := path.is_dir()):
            continue
        if is_folder and not linked and os.access(path, os.R_OK):
            empty = True
            for found in _walk(path, place / path.name, own if place.parts else path.resolve()):
                empty = False
                yield found
            if empty and not place.parts and not any(path.iterdir()):
                yield PurePosixPath(path.name, ".empty"), Entry(0, bytes)
        elif is_folder and not linked:
            yield (
                place / path.name / "*",
                Entry(0, functools.partial(_read, place, os.listdir, path)),
            )
        elif path.is_file() and (not linked or path.resolve().is_relative_to(own)):
            read = functools.partial(_read, place / path.name, Path.read_bytes, path)
            yield place / path.name, Entry(path.stat().st_size, read)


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
