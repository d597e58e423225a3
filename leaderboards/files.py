"""Writing the files of an output folder."""

import os
from pathlib import Path

import pandas as pd


def write_text(path: Path, text: str) -> None:
    """Replace a file in one step, so that a reader never finds half of it."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_text(text, encoding="utf-8", newline="")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def as_csv(table: pd.DataFrame) -> str:
    """CSV in which text that a spreadsheet would run as a formula begins with an apostrophe."""
    table = table.copy()
    for column in table.select_dtypes(exclude=["number", "bool"]):
        texts = table[column].dropna().unique()
        risky = {text: f"'{text}" for text in texts if str(text).lstrip().startswith(tuple("=+-@"))}
        if risky:
            table[column] = table[column].map(risky).fillna(table[column])
    return table.to_csv(index=False, lineterminator="\n", float_format="%.12g")
