"""Links and trips in CSV files."""

import unicodedata
from pathlib import Path

from ....core.csv_tables import read_square, read_table
from ....core.errors import InputError
from . import gmns
from .columns import (
    DEMAND,
    ENDS,
    LINK_NUMBERS,
    LINK_TEXTS,
    MOST_LINKS,
    MOST_PAIRS,
    Links,
    Trips,
    demand_column,
    link_column,
    node_names,
)
from .two_way import both_ways


def read_links(path: Path) -> Links:
    numbers, texts = (*LINK_NUMBERS, *gmns.NUMBERS), (*LINK_TEXTS, *gmns.TEXTS)
    table = read_table(path, ENDS, numbers, DEMAND, MOST_LINKS, link_column, texts)
    spellings: dict[str, str] = {}
    for row, ends in enumerate(zip(*(node_names(table, end) for end in ENDS), strict=True)):
        for name in ends:
            plain = unicodedata.normalize("NFKC", name).casefold().rstrip(".")
            if (first := spellings.setdefault(plain, name)) != name:
                how = "letter case" if name.casefold() == first.casefold() else "how they are typed"
                cause = f"the nodes {name!r} and {first!r} differ only in {how}"
                raise table.error(row, f"{cause}; spell them alike, or rename one")
    links = Links(both_ways(table))
    if not links.has_costs and not table.headings.isdisjoint(gmns.NUMBERS):
        links = gmns.with_gmns_costs(links, path)
    return gmns.with_gmns_nodes(links, path) if "from_node_id" in table.headings else links


def read_trips(path: Path) -> Trips:
    """A row for each pair, or a square table whose rows are the origins."""
    try:
        table = read_table(path, DEMAND, ["demand"], ENDS, MOST_PAIRS, demand_column)
    except InputError as error:
        if (square := read_square(path, DEMAND, MOST_PAIRS)) is not None:
            return Trips(square)
        hint = ", or the same labels as the rows" * str(error).endswith(", ".join(DEMAND))
        raise InputError(f"{error}{hint}") from None
    if "o_zone_id" in table.headings:  # GMNS leaves the volume blank where there is none.
        table = table.having(demand=[cell or "0" for cell in table.columns["demand"]])
    return Trips(table)
