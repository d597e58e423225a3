"""Links and trips in CSV files."""

import unicodedata
from pathlib import Path

from ....core.csv_tables import read_table
from .columns import (
    DEMAND,
    ENDS,
    LINK_NUMBERS,
    MOST_LINKS,
    MOST_PAIRS,
    Links,
    Trips,
    link_column,
    node_names,
)


def read_links(path: Path) -> Links:
    table = read_table(path, ENDS, LINK_NUMBERS, DEMAND, MOST_LINKS, link_column)
    spellings: dict[str, str] = {}
    for row, ends in enumerate(zip(*(node_names(table, end) for end in ENDS), strict=True)):
        for name in ends:
            plain = unicodedata.normalize("NFKC", name).casefold().rstrip(".")
            if (first := spellings.setdefault(plain, name)) != name:
                how = "letter case" if name.casefold() == first.casefold() else "how they are typed"
                cause = f"the nodes {name!r} and {first!r} differ only in {how}"
                raise table.error(row, f"{cause}; spell them alike, or rename one")
    return Links(table)


def read_trips(path: Path) -> Trips:
    return Trips(read_table(path, DEMAND, ["demand"], ENDS, MOST_PAIRS))
