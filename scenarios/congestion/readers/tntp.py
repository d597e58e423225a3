"""The files of Transportation Networks for Research."""

import collections
import re
import reprlib
from decimal import Decimal
from pathlib import Path

import numpy as np

from ....core.errors import InputError
from ....core.tables import Table, check_size, on_lines, read_lines
from .columns import MOST_LINKS, MOST_PAIRS, SWAPPED, Links, Trips

_LEADING = ("source", "target", "capacity", "length", "free_flow", "b", "power")
_NOT_BPR = (
    "The published costs of the asymmetric networks depend on other links' flows at junctions. "
    "These are BPR costs, so the totals will differ."
)
_USUAL = (*_LEADING, "speed", "toll", "type")
_SPELLINGS = {
    "source": r"init[ _]node|tail|from",
    "target": r"term[ _]node|head|to",
    "free_flow": r"free[ _]flow(?:[ _]time)?|ff?time|fftt?",
    "speed": r"speed[ _]limit",
    "type": r"link[ _]type",
}


class _File:
    """A file's metadata, and its other lines by number."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.metadata: dict[str, tuple[int, str]] = {}
        self.opening_comments: list[str] = []
        self.rows: list[tuple[int, str]] = []
        for number, line in enumerate(read_lines(path), 1):
            text = line.lstrip()
            if tag := re.match(r"<([^>]*)>([^~]*)", text):
                self.metadata[" ".join(tag[1].upper().split())] = number, tag[2].strip()
            elif text.startswith("~"):
                if not self.rows:
                    self.opening_comments.append(text[1:])
            elif text.strip("; \t\n\x1a"):
                self.rows.append((number, text.partition("~")[0].rstrip("\n")))
        # Free text may stand among the metadata, but a row there is still a row.
        end = self.metadata.get("END OF METADATA", (0, ""))[0]
        self.rows = [
            (number, text)
            for number, text in self.rows
            if number > end or re.match(r"\d+\s+[\d:]|origin\s*\d", text, re.IGNORECASE)
        ]

    def error(self, line: int, cause: str) -> InputError:
        return InputError(f"{self.path}, line {line}: {cause}")

    def declared(self, key: str) -> Decimal:
        line, text = self.metadata.get(key, (0, ""))
        word = (text.split() or ["0"])[0]
        if not re.fullmatch(r"\d{1,30}(\.\d*)?([eE][-+]?0*\d\d?)?", word):
            raise self.error(line, f"<{key}> is {reprlib.repr(text)}, which is not a count")
        return Decimal(word)

    def check_whole(self, key: str, found: float, slack: float = 0.0) -> None:
        """A file with less than it declares was cut short. 1.5e+006 may stand for 1,450,000."""
        declared = self.declared(key)
        rounding = 10.0 ** int(declared.as_tuple().exponent) / 2
        if found + slack + rounding < declared:
            cause = f"<{key}> is {float(declared):,.10g}, but the file has {found:,.10g}"
            raise self.error(self.metadata[key][0], f"{cause}; if none is lost, correct this line")

    def node(self, line: int, text: str) -> str:
        if not (number := re.fullmatch(r"0*([0-9]{1,18})(?:\.0*)?", text)):
            raise self.error(line, f"{reprlib.repr(text)} is not a node's number")
        return number[1]


def read_links(path: Path) -> Links:
    file = _File(path)
    check_size(len(file.rows), MOST_LINKS, "links", path)
    if file.rows and file.rows[0][1].casefold().startswith("origin"):
        raise file.error(file.rows[0][0], f"this file has trips, not links; {SWAPPED}")
    header = _header(file.opening_comments)
    widths = collections.Counter(len(text.replace(";", " ").split()) for _, text in file.rows)
    usual = max(widths, key=lambda width: (widths[width], width), default=0)
    rows = [_fields(file, line, text, usual, len(header)) for line, text in file.rows]
    file.check_whole("NUMBER OF LINKS", len(rows))

    layout = _layout(header, max(map(len, rows), default=0))
    columns = {
        name: [row[index] if index < len(row) else "" for row in rows]
        for index, name in enumerate(layout)
        if name in (*_LEADING, "toll")
    }
    if "toll" not in (*layout, *header):
        columns["toll"] = ["0"] * len(rows)
    lines = [line for line, _ in file.rows]
    for end in ("source", "target"):
        columns[end] = list(map(file.node, lines, columns[end]))
    _free_connectors(columns)
    return Links(
        Table(str(path), columns, on_lines(lines)),
        positions=_positions(path),
        first_through=int(file.declared("FIRST THRU NODE")),
        zones=int(file.declared("NUMBER OF ZONES")),
        no_capacity_closes=True,
        remarks=(_NOT_BPR,) if "asym" in path.stem.lower() else (),
    )


def _free_connectors(columns: dict[str, list[str]]) -> None:
    """A link of no length to a dead end takes no time, where its time is inf or empty.

    Munich joins zones to its roads so. No other route can use such a link.
    """
    ends = list(zip(columns["source"], columns["target"], strict=True))
    neighbours = collections.Counter(node for pair in set(map(frozenset, ends)) for node in pair)
    for row, (tail, head) in enumerate(ends):
        if (
            columns["free_flow"][row].casefold() in ("inf", "")
            and re.fullmatch(r"0+(\.0*)?", columns["length"][row])
            and 1 in (neighbours[tail], neighbours[head])
        ):
            columns["free_flow"][row] = "0"


def _header(comments: list[str]) -> list[str]:
    """The columns' names, from the last comment that reads as a list of them."""
    for comment in reversed(comments):
        text = re.sub(r"\([^()]*\)|;", " ", comment.casefold())
        for name, spellings in _SPELLINGS.items():
            text = re.sub(rf"\b(?:{spellings})\b", name, text)
        names = text.split()
        if len(set(names) & set(_USUAL)) >= max(5, len(names) / 2):
            return names
    return []


def _fields(file: _File, line: int, text: str, usual: int, named: int) -> list[str]:
    """Runs of white space part fields, unless the row is short and its tabs show an empty one."""
    text = text.rstrip("\t ") if ";" in text else text
    text = text.replace(";", " ")
    words = text.split()
    width = max(usual, named)
    cells = [cell.strip() for cell in text.split("\t")]
    if not cells[-1]:
        cells.pop()  # The tab that ends a row shows no field.
    if len(words) < width <= len(cells) and list(filter(None, cells[:width])) == words:
        return cells[:width]
    if len(words) < len(_LEADING):
        wanted = "init node, term node, capacity, length, free-flow time, B and power"
        raise file.error(line, f"a link needs {wanted}, but this row has {len(words)} fields")
    if len(words) not in (usual, width):
        raise file.error(line, f"this row has {len(words)} fields, where others have {usual}")
    return words


def _layout(header: list[str], width: int) -> list[str]:
    """What each column holds. A header that lacks a column can't be read by position."""
    if len(header) == width and set(_LEADING) <= set(header):
        return header
    if len(header) == width:
        return [*_LEADING, *(name if name == "toll" else "" for name in header[len(_LEADING) :])]
    if not header or ("toll" in header and set(header) <= set(_USUAL)):
        return list(_USUAL[: max(width, len(_LEADING))])
    return list(_LEADING)


def _positions(path: Path) -> dict[str, tuple[str, str]]:
    """From X_node.tntp or X_nodes.tntp beside X_net.tntp, in any letter case."""
    stem = re.sub(r"_net(?!.*_net).*", "", path.stem.casefold())
    pattern = re.compile(rf"{re.escape(stem)}_nodes?(_.*)?\.tntp")
    try:
        for beside in sorted(path.parent.iterdir()):
            if pattern.fullmatch(beside.name.casefold()):
                rows = (text.replace(";", " ").split() for _, text in _File(beside).rows)
                return {row[0]: (row[1], row[2]) for row in rows if len(row) >= 3}
    except (InputError, OSError):
        pass  # The network is whole without a map.
    return {}


def read_trips(path: Path) -> Trips:
    file = _File(path)
    origins: list[str] = []
    destinations: list[str] = []
    demand: list[str] = []
    lines: list[int] = []
    nodes: dict[str, str] = {}
    origin = ""
    for line, text in file.rows:
        if start := re.match(r"origin\s*([^\s;:]*)[\s;:]*", text, re.IGNORECASE):
            origin, text = file.node(line, start[1]), text[start.end() :]
        elif not origin:
            hint = f"; {SWAPPED}" if len(text.split()) >= len(_LEADING) and ":" not in text else ""
            raise file.error(line, f"trips must begin with a line such as 'Origin 1'{hint}")
        for entry in text.split(";"):
            words = entry.replace(":", " : ").split()
            if len(words) % 3 or words[1::3].count(":") * 3 != len(words):
                found = reprlib.repr(" ".join(words))
                raise file.error(line, f"expected 'destination : trips', but found {found}")
            for word in words[::3]:
                destinations.append(
                    nodes.get(word) or nodes.setdefault(word, file.node(line, word))
                )
            demand += words[2::3]
        origins += [origin] * (len(demand) - len(origins))
        lines += [line] * (len(demand) - len(lines))
        check_size(len(demand), MOST_PAIRS, "pairs", path)
    columns = {"origin": origins, "destination": destinations, "demand": demand}
    table = Table(str(path), columns, on_lines(lines))
    zones = int(file.declared("NUMBER OF ZONES"))
    # A faulty number has a better message of its own later. The total may be rounded.
    trips = table.numbers("demand")
    if np.all((trips >= 0) & (trips < 1e300)):
        file.check_whole("TOTAL OD FLOW", trips.sum(), slack=1 + trips.sum() / 1000)
    return Trips(table, zones)
