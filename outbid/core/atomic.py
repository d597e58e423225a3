"""Writing a file in one step."""

import uuid
from collections.abc import Iterable
from pathlib import Path


def replace_file(path: Path, data: bytes | Iterable[bytes]) -> None:
    """Replace a file so that a reader never finds half of it, and leave no draft behind."""
    draft = path.with_name(f".{uuid.uuid4().hex}")
    try:
        with draft.open("wb") as file:
            file.writelines([data] if isinstance(data, bytes) else data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
