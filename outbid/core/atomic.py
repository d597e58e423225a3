"""Writing files so that a reader never finds half of one, or a mix of old and new."""

import contextlib
import errno
import os
import uuid
from collections.abc import Iterable, Mapping
from pathlib import Path

Content = bytes | Iterable[bytes]


def replace_file(path: Path, content: Content) -> None:
    """Replace a file in one step, and leave no draft behind."""
    with contextlib.ExitStack() as tidy:
        _draft(path, content, tidy).replace(path)


def replace_files(contents: Mapping[Path, Content]) -> None:
    """Replace all of the files or, if one can't be written or is in use, none."""
    with contextlib.ExitStack() as tidy, contextlib.ExitStack() as undo:
        try:
            drafts = {}
            for path, content in contents.items():
                drafts[path] = _draft(path, content, tidy)
            for path, draft in drafts.items():
                if path.is_dir():
                    raise OSError(errno.EISDIR, os.strerror(errno.EISDIR))
                if path.exists():
                    undo.callback(path.replace(_beside(path, tidy)).replace, path)
                else:
                    undo.callback(path.unlink, missing_ok=True)
                draft.replace(path)
        except OSError as error:
            hint = "; close it if it is open in another program" * (error.errno == errno.EACCES)
            raise OSError(
                f"can't write {path}, so no file was replaced: {error.strerror or error}{hint}"
            ) from None
        undo.pop_all()


def _beside(path: Path, tidy: contextlib.ExitStack) -> Path:
    """A hidden name in a file's folder, of which nothing is left afterwards."""
    spare = path.with_name(f".{uuid.uuid4().hex}")
    tidy.callback(spare.unlink, missing_ok=True)
    return spare


def _draft(path: Path, content: Content, tidy: contextlib.ExitStack) -> Path:
    with (draft := _beside(path, tidy)).open("wb") as file:
        file.writelines([content] if isinstance(content, bytes) else content)
    return draft
