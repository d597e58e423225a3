"""Writing the files of an output folder."""

import math
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..scenarios.errors import printable

_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")
"""All control characters but tabs and line ends."""


def slug(text: str) -> str:
    """A user's text as part of a file's name. Two texts may have one slug."""
    return re.sub(r"[^\w-]+", "-", text)[:50].strip("-")


def write_text(path: Path, text: str) -> None:
    """Replace a file in one step, so that a reader never finds half of it."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_text(text, encoding="utf-8", newline="")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_all(folder: Path, texts: Mapping[str, str]) -> list[Path]:
    for name, text in texts.items():
        write_text(folder / name, text)
    return [folder / name for name in texts]


def as_csv(table: pd.DataFrame) -> str:
    """CSV whose text stays text, in a spreadsheet and in a terminal."""
    table = table.copy()
    for column in table.select_dtypes(exclude=["number", "bool"]):
        texts = table[column].dropna().unique()
        risky = {text: safe for text in texts if (safe := _as_text(str(text))) != str(text)}
        if risky:
            table[column] = table[column].map(risky).fillna(table[column])
    for column in table.select_dtypes("float"):
        table[column] = _written(table[column])
    return table.to_csv(index=False, lineterminator="\n")


def _as_text(text: str) -> str:
    """With an apostrophe before a formula, and control characters spelt out."""
    apostrophe = "'" * text.lstrip().startswith(tuple("=+-@"))
    return apostrophe + _CONTROL.sub(lambda found: printable(found[0]), text)


def _written(numbers: "pd.Series[float]") -> "pd.Series[Any]":
    """Each distinct number is formatted once, which is several times as fast as `float_format`."""
    # By their bits, or 0 and -0 would be one number.
    codes, bits = pd.factorize(numbers.to_numpy(np.float64, na_value=np.nan).view(np.int64))
    texts = ["" if math.isnan(each) else f"{each:.12g}" for each in bits.view(np.float64).tolist()]
    return pd.Series(np.array(texts, object)[codes], numbers.index, object)
