"""CSV files, as spreadsheets save them."""

import csv
import itertools
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from .errors import InputError, at
from .numerals import plain_numerals
from .tables import (
    Naming,
    Table,
    check_size,
    column_name,
    find_columns,
    not_utf8,
    on_lines,
    read_lines,
)

_DELIMITERS = ",;\t|"
_MOST_TITLE_LINES = 100
_TOTALS = frozenset({"total", "sum", "all"})


def read_table(
    path: Path,
    needed: Sequence[str],
    numeric: Sequence[str],
    other: Sequence[str],
    most: int,
    name_of: Naming = column_name,
    texts: Sequence[str] = (),
) -> Table:
    """The needed columns, and those of `numeric` and `texts` that the file has.

    `other` has the columns of any file that this one may be swapped with.
    """
    lines = read_lines(path)
    start, delimiter = _find_header(path, lines, needed, other, name_of)
    records = _records(path, lines, start, delimiter)
    _, header = next(records)
    found = find_columns(header, [*needed, *numeric, *texts], f"{path}, line {start + 1}", name_of)
    width = max(index for index, heading in enumerate(header, 1) if heading.strip())
    columns: dict[str, list[str]] = {name: [] for name in found}
    numbers = []
    for line, cells in records:
        if cells == header or not "".join(cells).strip():
            continue
        if "".join(cells[width:]).strip():
            hint = "; a decimal comma needs quotes around it" if delimiter == "," else ""
            raise InputError(f"{path}, line {line}: the row has more cells than the header{hint}")
        for name, index in found.items():
            columns[name].append(cells[index].strip() if index < len(cells) else "")
        numbers.append(line)
        check_size(len(numbers), most, "rows", path)
    table = Table(str(path), columns, on_lines(numbers), frozenset(map(column_name, header)))
    return _with_plain_numerals(table, numeric, delimiter)


def read_square(path: Path, names: Sequence[str], most: int) -> Table | None:
    """A row for each filled cell, if the file's rows and columns have the same labels.

    `names` are for the row's label, the column's label and the number.
    """
    lines = read_lines(path)
    filled = [at for at, line in enumerate(lines) if line.strip(_DELIMITERS + ' \n"')]
    for (above, start), delimiter in itertools.product(
        enumerate(filled[:_MOST_TITLE_LINES]), _DELIMITERS
    ):
        size = len(filled) - above - 1
        if size < 2 or lines[start].count(delimiter) < size:
            continue
        (_, header), *rows = (
            (line, [cell.strip() for cell in cells])
            for line, cells in _records(path, lines, start, delimiter)
            if "".join(cells).strip()
        )
        labels = header[1 : size + 1]
        same = sorted(map(_label, labels)) == sorted(_label(row[0]) for _, row in rows)
        if not same or any(any(row[size + 1 :]) for row in [header, *(row for _, row in rows)]):
            continue
        totals = _TOTALS & {labels[-1].casefold()} & {rows[-1][1][0].casefold()}
        cells = [
            (line, row[0], label, cell)
            for line, row in rows
            for label, cell in zip(labels, row[1:], strict=False)
            if cell.strip("-") and totals.isdisjoint((row[0].casefold(), label.casefold()))
        ]
        check_size(len(cells), most, "cells", path)
        columns = {name: [cell[at] for cell in cells] for at, name in enumerate(names, 1)}
        table = Table(str(path), columns, on_lines([cell[0] for cell in cells]))
        return _with_plain_numerals(table, names[2:], delimiter)
    return None


def _label(cell: str) -> str:
    """A column of whole numbers is often saved as 1.0."""
    return re.sub(r"[.,]00?$", "", cell.casefold())


def _with_plain_numerals(table: Table, numeric: Sequence[str], delimiter: str) -> Table:
    usual_mark = "," if delimiter == ";" else "."
    return table.having(**plain_numerals(table, numeric, usual_mark))


def _find_header(
    path: Path, lines: list[str], needed: Sequence[str], other: Sequence[str], name_of: Naming
) -> tuple[int, str]:
    """The first line that names the columns, and the delimiter with which it does."""
    nearest: tuple[int, int, list[str]] = (0, 0, [])
    swapped = None
    for (start, line), delimiter in itertools.product(
        enumerate(lines[:_MOST_TITLE_LINES]), _DELIMITERS
    ):
        with at(f"{path}, line {start + 1}"):
            names = set(map(name_of, line[:100_000].split(delimiter)))
        missing = [name for name in needed if name not in names]
        if not missing:
            return start, delimiter
        if len(needed) - len(missing) > nearest[0]:
            nearest = len(needed) - len(missing), start, missing
        if other and names.issuperset(other):
            swapped = start
    wanted = f"the header needs the columns {', '.join(needed)}"
    if swapped is not None:
        cause = f"{wanted}, not {', '.join(other)}; are the two files swapped?"
        raise InputError(f"{path}, line {swapped + 1}: {cause}")
    if lines and "\0" in lines[0]:
        raise not_utf8(path, 1)
    _, start, missing = nearest
    lacks = f", but lacks {', '.join(missing)}" if missing else ""
    raise InputError(f"{path}, line {start + 1}: {wanted}{lacks}")


def _records(
    path: Path, lines: list[str], start: int, delimiter: str
) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True)
    first = start
    try:
        for cells in reader:
            end = start + reader.line_num
            if end - first > 1:
                # A stray quote would swallow the rows below it. Only strict reading notices.
                record = lines[first:end]
                next(csv.reader(record, delimiter=delimiter, skipinitialspace=True, strict=True))
            yield first + 1, cells
            first = end
    except csv.Error as error:
        cause = f"can't read the row ({error}); is a quote left open?"
        raise InputError(f"{path}, line {first + 1}: {cause}") from None
