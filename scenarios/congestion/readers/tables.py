"""Cells as the user gave them, with the place that each row came from."""

import dataclasses
import functools
import io
import math
import re
import reprlib
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...compiled import Floats
from ...errors import InputError

MOST_BYTES = 200_000_000
MOST_LINKS = 200_000
MOST_PAIRS = 5_000_000
MOST_DEGREE = 20

ENDS = ("source", "target")
AFFINE = ("constant", "slope")
HIGHER = tuple(f"flow{degree}" for degree in range(2, MOST_DEGREE + 1))
BPR = ("free_flow", "capacity", "b", "power")
LINK_NUMBERS = (*AFFINE, *HIGHER, *BPR, "toll", "length")
DEMAND = ("origin", "destination", "demand")

SWAPPED = "are the network and the demand swapped?"


@dataclasses.dataclass(frozen=True)
class Table:
    source: str
    columns: Mapping[str, Sequence[Any]]
    place: Callable[[int], str]
    """Names a row, as in 'line 12'."""
    zones: int = 0
    """How many zones a demand's file declares, if it does."""

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def error(self, row: int, cause: str) -> InputError:
        return InputError(f"{self.source}, {self.place(row)}: {cause}")

    def refuse(self, faulty: NDArray[np.bool_], cause: str) -> None:
        if faulty.any():
            raise self.error(int(faulty.argmax()), cause)

    def names(self, column: str) -> list[str]:
        cached = functools.lru_cache(maxsize=None, typed=True)(node_name)
        names = [cached(cell) for cell in self.columns[column]]
        if "" in names:
            raise self.error(names.index(""), f"the {column} is missing")
        # Names are printed, and a terminal would obey these characters.
        for name in filter(re.compile(r"[\x00-\x1f\x7f-\x9f]").search, dict.fromkeys(names)):
            raise self.error(names.index(name), f"the {column} {name!r} has a control character")
        return names

    def numbers(self, column: str) -> Floats:
        """A column's numbers, with NaN for each empty cell."""
        if column not in self.columns:
            return np.full(len(self), np.nan)
        numbers = np.full(len(self), np.nan)
        for row, cell in enumerate(self.columns[column]):
            try:
                numbers[row] = float(cell)
            except (TypeError, ValueError, OverflowError):
                if cell is not None and str(cell).strip():
                    cause = f"{column} is {reprlib.repr(cell)}, which is not a number"
                    raise self.error(row, cause) from None
        numbers += 0.0  # Adding 0 turns -0 into 0, which has other bytes.
        return numbers


@dataclasses.dataclass(frozen=True)
class Links:
    table: Table
    positions: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    first_through: int = 0
    """No route passes through a node with a lower number."""
    zones: int = 0
    """The nodes numbered up to this exist, even if they have no link."""
    no_capacity_closes: bool = False


def on_lines(lines: Sequence[int]) -> Callable[[int], str]:
    return lambda row: f"line {lines[row]}"


def node_name(node: object) -> str:
    """One name for a node, whether it comes from a graph, a DataFrame or a file."""
    if isinstance(node, tuple):
        return f"({', '.join(map(node_name, node))})"
    if isinstance(node, float | np.floating):
        return "" if math.isnan(node) else str(int(node) if node.is_integer() else node)
    name = "" if node is None else unicodedata.normalize("NFC", " ".join(str(node).split()))
    # A column of numbers is often saved as 1.0 or 1,00. With three zeros it may be a thousand.
    return re.sub(r"^(\d+)[.,]00?$", r"\1", name)


@functools.lru_cache(maxsize=1024)
def column_name(heading: object) -> str:
    """'Free flow (min)' is free_flow, and 'flow^2' is flow2."""
    bare = re.sub(r"\([^()]*\)|\[[^\[\]]*\]|\^", "", str(heading)).casefold()
    name = "_".join(re.findall(r"[^\W_]+", bare))
    name = re.sub(r"^flow_(?=\d+$)", "flow", name)
    return "free_flow" if name in ("freeflow", "free_flow_time") else name


def find_columns(headings: Iterable[object], wanted: Sequence[str], place: str) -> dict[str, int]:
    """Where each wanted column is, if it is there."""
    found: dict[str, int] = {}
    for index, name in enumerate(map(column_name, headings)):
        if name in found:
            raise InputError(f"{place}: {name} is given twice")
        if name in wanted:
            found[name] = index
        elif "slope" in wanted and re.fullmatch(r"flow[1-9]\d?", name):
            raise InputError(f"{place}: {name} is not one of flow2 to flow{MOST_DEGREE}")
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
