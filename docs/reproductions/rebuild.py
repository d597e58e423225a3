"""Run every experiment at full size, and put its claims and figures into docs/reproductions.md."""

import re
import shutil
import tempfile
from pathlib import Path

import pandas as pd

import outbid

HERE = Path(__file__).parent


def filled(page: str, claims: pd.DataFrame) -> str:
    """The page, with each experiment's table between its two marks."""
    for name, group in claims.groupby("experiment"):
        rows = [["Claim", "Expected", "Measured", "Holds"], ["---"] * 4]
        for _, *cells, holds in group.itertuples(index=False):
            rows.append([*cells, "**false**" if holds == "false" else holds])
        table = "".join(f"| {' | '.join(row)} |\n" for row in rows)
        marks = rf"(<!-- {name} -->\n).*?(<!-- end -->)"
        page, found = re.subn(marks, rf"\1\n{table}\n\2", page, flags=re.DOTALL)
        if found != 1:
            raise SystemExit(f"the page needs one place for the table of {name}")
    return page


if __name__ == "__main__":
    path = HERE.with_suffix(".md")
    with tempfile.TemporaryDirectory() as folder:
        results = outbid.reproduce(out=folder, progress=True)
        path.write_text(filled(path.read_text("utf-8"), results), "utf-8")
        for figure in Path(folder).glob("*.svg"):
            shutil.copy(figure, HERE)
