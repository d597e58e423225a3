"""The folder in which Outbid keeps what it builds once. Each file begins with its own hash."""

import contextlib
import hashlib
import os
from pathlib import Path

import platformdirs

from .atomic import replace_file

_HASH_BYTES = 32


def cache_folder() -> Path:
    return Path(os.environ.get("OUTBID_CACHE") or platformdirs.user_cache_dir("outbid"))


def save(path: Path, data: bytes) -> None:
    """Write a file of the cache whole or, if the folder can't be written, not at all."""
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(path, [hashlib.sha256(data).digest(), data])


def load(path: Path) -> bytes | None:
    """What was saved, or None if the file is missing or damaged, and so must be built again."""
    try:
        content = path.read_bytes()
    except OSError:
        return None
    data = content[_HASH_BYTES:]
    return data if content.startswith(hashlib.sha256(data).digest()) else None
