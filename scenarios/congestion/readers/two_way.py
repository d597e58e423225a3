"""Rows of a table that stand for a link each way."""

from ....core.tables import Table
from .columns import ENDS, node_name

_IS_TWO_WAY = dict.fromkeys(("", "true", "t", "yes", "y", "1"), False) | dict.fromkeys(
    ("false", "f", "no", "n", "0"), True
)


def both_ways(table: Table) -> Table:
    """The way back follows each row whose `directed` is false, or whose `type` is undirected."""
    two_way = [str(cell).casefold() == "undirected" for cell in table.columns.get("type", ())]
    if "directed" in table.columns:
        words = [node_name(cell).casefold() for cell in table.columns["directed"]]
        for word in sorted(set(words) - _IS_TWO_WAY.keys()):
            raise table.error(words.index(word), f"directed must be true or false, not {word!r}")
        two_way = [_IS_TWO_WAY[word] for word in words]
    if not any(two_way):
        return table
    ways = [(row, back) for row, both in enumerate(two_way) for back in range(1 + both)]
    ends = [table.columns[end] for end in ENDS]
    return table.rows([row for row, _ in ways]).having(
        source=[ends[back][row] for row, back in ways],
        target=[ends[1 - back][row] for row, back in ways],
    )
