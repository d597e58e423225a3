"""The folder in which Outbid keeps what it builds once."""

import contextlib
import os
import uuid
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    return Path(os.environ.get("OUTBID_CACHE") or platformdirs.user_cache_dir("outbid"))


def save(path: Path, data: bytes) -> None:
    """Write a file of the cache whole or, if the folder can't be written, not at all."""
    draft = path.with_name(uuid.uuid4().hex)
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(data)
        draft.replace(path)
