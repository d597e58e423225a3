"""Numbers with decimal commas, or with marks between their thousands."""

import re
from collections.abc import Sequence

from .tables import Table

_EITHER = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")
_STYLES = {
    mark: re.compile(
        rf"[-+]?(\d*|[1-9]\d{{0,2}}(?:[{group}'’\s]\d{{3}})+)(?:[{mark}]\d*)?(?:[eE][-+]?\d+)?"
    )
    for mark, group in (".,", ",.")
}


def plain_numerals(table: Table, numeric: Sequence[str], usual_mark: str) -> dict[str, list[str]]:
    """The numeric columns as Python spells numbers. Cells that are no numbers stay as they are.

    1.234 and 1,234 may be near one or above a thousand. They are read only if theirs is the
    decimal mark of the file's other numbers or, where those have none, the usual one.
    """
    columns = {name: cells for name, cells in table.columns.items() if name in numeric}
    plain: dict[str, str] = {}
    doubtful: dict[str, str] = {}
    marks: set[str] = set()
    for cell in set().union(*columns.values()):
        if either := _EITHER.fullmatch(cell):
            doubtful[cell] = either[1]
            plain[cell] = cell.replace(",", ".")
            continue
        for mark, style in _STYLES.items():
            if number := style.fullmatch(cell):
                whole = re.sub(r"\D", "", number[1])
                plain[cell] = (
                    cell[: number.start(1)] + whole + cell[number.end(1) :].replace(",", ".")
                )
                if "." in cell or "," in cell:
                    marks.add(mark)
                break
    refused = {cell: mark for cell, mark in doubtful.items() if {mark} != (marks or {usual_mark})}
    for name, cells in columns.items():
        for row, cell in enumerate(cells):
            if cell in refused:
                mark = refused[cell]
                fix = f"write {cell.replace(mark, '')} or {cell}0"
                cause = f"{name} {cell} is ambiguous, as {mark!r} may mark thousands or decimals"
                raise table.error(row, f"{cause}; {fix}")
    return {name: [plain.get(cell, cell) for cell in cells] for name, cells in columns.items()}
