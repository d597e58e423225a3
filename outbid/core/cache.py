"""The folder in which Outbid keeps what it builds once."""

import contextlib
import os
from pathlib import Path

import platformdirs

from .atomic import replace_file


def cache_folder() -> Path:
    return Path(os.environ.get("OUTBID_CACHE") or platformdirs.user_cache_dir("outbid"))


def save(path: Path, data: bytes) -> None:
    """Write a file of the cache whole or, if the folder can't be written, not at all."""
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(path, data)
