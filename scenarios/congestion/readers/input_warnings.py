"""What may be a slip in a network's files: dead ends, closed links, and files that don't match."""

import collections
import re
import reprlib
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from ....core.errors import first_few
from ....core.tables import Table
from ...compiled import Ints
from .columns import Links, Trips, count_of

_MOST_NAMED = 5
_LONGEST_COMPARED = 100


def dead_ends(tails: Ints, heads: Ints, zones: Ints) -> Ints:
    """The nodes that links only enter or only leave, apart from the zones, where that is usual."""
    moves = tails != heads
    return np.setdiff1d(np.setxor1d(tails[moves], heads[moves]), zones)


def refuse_misspelt(
    table: Table, nodes: Sequence[str], tails: Ints, heads: Ints, zones: Ints
) -> None:
    """A dead end that is one keystroke from another node has most likely cut a road in two."""
    suspects: dict[str, int] = {}
    for node in dead_ends(tails, heads, zones).tolist():
        for slip in _slips(nodes[node]):
            suspects.setdefault(slip, node)
    if not suspects:
        return
    for other, name in enumerate(nodes):
        for slip in _slips(name):
            if (node := suspects.get(slip, other)) != other:
                way = "enters" if node in tails else "leaves"
                raise table.error(
                    int(((tails == node) | (heads == node)).argmax()),
                    f"no link {way} {nodes[node]!r}, and it has no trips; did you mean {name!r}? "
                    "If the name is right, give it a row in the demand, with 0 trips",
                )


def _slips(name: str) -> Iterator[str]:
    """Patterns that two names share if one letter is changed, added, or swapped with the next.

    Only words of four letters or more count: 'n12' and 'n13', or 'Gate A' and 'Gate B', are meant.
    """
    text = name.casefold() if len(name) <= _LONGEST_COMPARED else ""
    for word in re.finditer(r"[^\W\d_]{3,}", text):
        start, end = word.span()
        yield from (f"{text[:at]}\0{text[at:]}" for at in range(start, end + 1))
        if end - start > 3:
            yield from (f"{text[:at]}\0{text[at + 1 :]}" for at in range(start, end))
            for at in range(start, end - 1):
                yield f"{text[:at]}\1{''.join(sorted(text[at : at + 2]))}{text[at + 2 :]}"


def remarks(
    links: Links, trips: Trips, is_open: NDArray[np.bool_], unused: Sequence[str]
) -> Iterator[str]:
    """A sentence for each oddity that real networks have too. `unused` names the dead ends."""
    if closed := np.flatnonzero(~is_open).tolist():
        count = "1 link is" if len(closed) == 1 else f"{len(closed):,} links are"
        places = _some([links.table.place(row) for row in closed])
        yield f"{count} closed, and left out of every list of links: {places}."
    if unused:
        count = (
            "1 node is a dead end" if len(unused) == 1 else f"{len(unused):,} nodes are dead ends"
        )
        names = _some([reprlib.repr(name) for name in unused])
        yield f"{count}, with no trips and no way in or no way out: {names}."
    if links.zones and trips.zones and links.zones != trips.zones:
        yield (
            f"The network's file declares {links.zones:,} zones, and the demand's {trips.zones:,}. "
            "Check that they belong together."
        )


def unused_columns(table: Table, factors: Mapping[str, float]) -> Iterator[str]:
    """A sentence for each column that looks as if it bore on the costs, and did not."""
    if not factors["toll"] and (tolled := _count_other(table, "toll", 0)):
        yield f"The toll of {count_of(tolled)} is not charged. Set `toll_factor` to charge it."
    if wide := _count_other(table, "lanes", 1):
        yield f"`lanes` is not applied to the cost or `capacity` of {count_of(wide)}."


def _count_other(table: Table, column: str, neutral: float) -> int:
    """How many cells hold something else than a number that would change nothing."""
    count = 0
    for cell, times in collections.Counter(map(str, table.columns.get(column, ()))).items():
        try:
            count += times * (abs(float(cell.replace(",", ".")) - neutral) > 0)
        except ValueError:
            count += times * (cell.strip() not in ("", "None"))
    return count


def _some(texts: Sequence[str]) -> str:
    return first_few(texts, _MOST_NAMED)
