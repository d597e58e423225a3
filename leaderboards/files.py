"""Writing the files of an output folder."""

import csv
import hashlib
import io
import math
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..core.atomic import replace_file, replace_files
from ..core.errors import printable

_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")
"""All control characters but tabs and line ends."""


def slug(text: str) -> str:
    """A user's text as part of a file's name. Two texts may have one slug."""
    return re.sub(r"[^\w-]+", "-", text)[:50].strip("-")


def hash_of(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def write_text(path: Path, text: str) -> None:
    """Replace a file in one step, so that a reader never finds half of it."""
    replace_file(path, text.encode())


def write_all(folder: Path, texts: Mapping[str, str | Iterable[str]]) -> list[Path]:
    """Write all of the files or none. A long text may come in parts."""
    contents = {
        folder / name: map(str.encode, [text] if isinstance(text, str) else text)
        for name, text in texts.items()
    }
    for parent in {path.parent for path in contents}:
        parent.mkdir(exist_ok=True)
    replace_files(contents)
    return list(contents)


def as_csv(table: pd.DataFrame, header: bool = True) -> str:
    """CSV whose text stays text, in a spreadsheet and in a terminal."""
    columns = ([_text_cell(name)] * header + _cells(column) for name, column in table.items())
    return "\n".join(map(",".join, zip(*columns, strict=True))) + "\n"


def _cells(column: "pd.Series[Any]") -> list[str]:
    """Each distinct value is formatted once, which is several times as fast as `to_csv`."""
    if column.dtype.kind == "f":
        # By their bits, or 0 and -0 would be one number.
        codes, bits = pd.factorize(column.to_numpy(np.float64, na_value=np.nan).view(np.int64))
        numbers = bits.view(np.float64).tolist()
        texts = ["" if math.isnan(each) else f"{each:.12g}" for each in numbers]
    else:
        # As text, or True and 1 would be one value.
        mixed = column.dtype == object
        codes, values = pd.factorize(column.map(str, na_action="ignore") if mixed else column)
        texts = list(map(str if column.dtype.kind in "iub" else _text_cell, values))
    cells: list[str] = np.array([*texts, ""], object)[codes].tolist()  # The unknown's code is -1.
    return cells


def _text_cell(value: object) -> str:
    """With an apostrophe before a formula, control characters spelt out, and quotes if need be."""
    text, line = str(value), io.StringIO()
    apostrophe = "'" * text.lstrip().startswith(tuple("=+-@"))
    if text:
        csv.writer(line).writerow([apostrophe + _CONTROL.sub(lambda bad: printable(bad[0]), text)])
    return line.getvalue().removesuffix("\r\n")
