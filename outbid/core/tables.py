"""Cells as the user gave them, with the place that each row came from."""

import dataclasses
import functools
import io
import re
import reprlib
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .errors import InputError

MOST_BYTES = 200_000_000

Naming = Callable[[object], str]
"""Gives the name of the column with some heading. It may refuse one with InputError."""


@dataclasses.dataclass(frozen=True)
class Table:
    source: str
    columns: Mapping[str, Sequence[Any]]
    place: Callable[[int], str]
    """Names a row, as in 'line 12'."""
    headings: frozenset[str] = frozenset()
    """Of a file: all its columns, by their own names."""

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def error(self, row: int, cause: str) -> InputError:
        return InputError(f"{self.source}, {self.place(row)}: {cause}")

    def refuse(self, faulty: NDArray[np.bool_], cause: str) -> None:
        if faulty.any():
            raise self.error(int(faulty.argmax()), cause)

    def having(self, **columns: Sequence[Any]) -> "Table":
        return dataclasses.replace(self, columns={**self.columns, **columns})

    def rows(self, chosen: Sequence[int]) -> "Table":
        columns = {name: [cells[row] for row in chosen] for name, cells in self.columns.items()}
        return dataclasses.replace(self, columns=columns, place=lambda row: self.place(chosen[row]))

    def numbers(self, column: str) -> NDArray[np.float64]:
        """A column's numbers, with NaN for each empty cell."""
        numbers = np.full(len(self), np.nan)
        for row, cell in enumerate(self.columns.get(column, ())):
            try:
                numbers[row] = float(cell)
            except (TypeError, ValueError, OverflowError):
                if cell is not None and str(cell).strip():
                    cause = f"{column} is {reprlib.repr(cell)}, which is not a number"
                    raise self.error(row, cause) from None
        numbers += 0.0  # Adding 0 turns -0 into 0, which has other bytes.
        return numbers


def on_lines(lines: Sequence[int]) -> Callable[[int], str]:
    return lambda row: f"line {lines[row]}"


@functools.lru_cache(maxsize=1024)
def column_name(heading: object) -> str:
    """'Free flow (min)' is free_flow, and 'x^2' is x2."""
    bare = re.sub(r"\([^()]*\)|\[[^\[\]]*\]|\^", "", str(heading)).casefold()
    return "_".join(re.findall(r"[^\W_]+", bare))


def find_columns(
    headings: Iterable[object], wanted: Container[str], place: str, name_of: Naming = column_name
) -> dict[str, int]:
    """Where each wanted column is, if it is there. Its own name counts before another for it."""
    headings = list(headings)
    found: dict[str, int] = {}
    try:  # A graph calls this for each edge, and `errors.at` would slow its reading by a tenth.
        for index, name in enumerate(map(name_of, headings)):
            if name in found:
                own = [column_name(headings[each]) == name for each in (found[name], index)]
                if own[0] == own[1]:
                    raise InputError(f"{name} is given twice")
                if own[0]:
                    continue
            if name in wanted:
                found[name] = index
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    return found


def check_size(count: int, most: int, what: str, source: object) -> None:
    if count > most:
        raise InputError(f"{source}: it has more than {most:,} {what}, which is the limit")


def read_bytes(path: Path) -> bytes:
    try:
        check_size(path.stat().st_size, MOST_BYTES, "bytes", path)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: can't read it: {error.strerror}") from None


def not_utf8(path: Path, line: int) -> InputError:
    how = ' (in Excel, as "CSV UTF-8")' * (path.suffix.lower() == ".csv")
    return InputError(f"{path}, line {line}: it is not UTF-8 text; save it as UTF-8{how}")


def read_lines(path: Path) -> list[str]:
    try:
        text = read_bytes(path).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = len(error.object[: error.start + 1].splitlines())
        raise not_utf8(path, line) from None
    return io.StringIO(text, newline=None).readlines()
