"""The report as one HTML file, and the leaderboard's table for a notebook."""

import base64
import functools
import gzip
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2

from ...tournament.schedule import label
from .. import findings
from ..board import Board
from . import table
from .chart import Chart
from .gallery import Gallery
from .specs import numbers, shown
from .styles import DISTINCT, theme
from .vega import vega_script

_ROOM = 30_000_000
"""For the line-ups' charts, in characters before compression."""


def page(board: Board) -> str:
    gallery = Gallery(board)
    return template("report.html").render(
        table=table.main_table(board, gallery.styles),
        ratings=table.ratings_table(board, gallery.styles),
        finding=findings.finding(board),
        notes=board.notes,
        setup=board.results.setup,
        entrants=len(gallery.places),
        played=board.heading[1],
        faults=[(n, k, board.shared_message(n, m)) for n, k, m in board.faults.to_numpy().tolist()],
        ranking={"rank_by": board.rank_by.name}
        | ({"without": board.without} if board.without else {}),
        data=base64.b64encode(gzip.compress(_data(gallery).encode(), 4, mtime=0)).decode(),
        library=vega_script() if gallery.places else "",
    )


def notebook_table(board: Board) -> str:
    return template("notebook.html").render(
        table=table.main_table(board, Gallery(board).styles),
        finding=findings.finding(board),
        notes=board.notes,
        title=board.heading[0],
        faults=board.disqualifications(),
    )


def _data(gallery: Gallery) -> str:
    """All that the page's script needs, as JSON."""
    line_ups, room, summaries = [], _ROOM, findings.LineUpSummaries(gallery.board)
    for names, charts in gallery.line_ups(gallery.featured):
        # Arms are the only charts whose number grows with the seats.
        spare = [key for key in charts if key.startswith("arms ")][DISTINCT:]
        seats = [gallery.places[name] for name in names]
        kept = {key: chart for key, chart in charts.items() if key not in spare}
        words = {"label": shown(label(names), 250), "summary": shown(summaries.of(names))}
        line_ups.append(_json(words | {"seats": seats, "charts": _plain(kept)}))
        if (room := room - len(line_ups[-1])) < 0:
            break
    rest = {
        "themes": {"light": theme("light"), "dark": theme("dark")},
        "overview": _plain(gallery.overview()),
        "names": [shown(name, 200) for name in gallery.places],
        "standings": [*findings.standings(gallery.board).values()],
        "curves": [*map(_plain, gallery.entrants(list(gallery.pairs.index)))],
        "paired": len(gallery.pairs),
        "pairs": numbers(gallery.pairs, 6),
        "total": len(gallery.board.line_ups),
    }
    return f"[{_json(rest)},[{','.join(line_ups)}]]"


def _plain(charts: Mapping[str, Chart]) -> list[dict[str, Any]]:
    return [
        {"name": key.split()[0], "title": shown(c.title, 200), "reading": c.reading, "spec": c.spec}
        for key, c in charts.items()
    ]


def _json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), allow_nan=False, check_circular=False)


@functools.cache
def template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"shown": shown, "setting": _setting}
    return environment.get_template(name)


def _setting(value: object) -> str:
    if value is None:
        return "not set"
    return shown(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False), 500)
