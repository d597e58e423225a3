"""The page: Mesa's SolaraViz for the controls, and the match's charts beside it."""

import base64
from typing import Any

import solara
import solara.lab
import vl_convert
from mesa.visualization import SolaraViz
from mesa.visualization.utils import force_update, update_counter

from ..leaderboards.report import Chart
from ..leaderboards.report.specs import shown
from ..leaderboards.report.styles import theme
from .menu import Menu
from .model import LiveMatch

_STYLE = """
.charts { display: grid; gap: 12px; grid-template-columns: repeat(auto-fill, minmax(300px, 1fr)); }
.charts img { max-width: 100%; }
"""

menu: Menu | None = None
"""The server sets this, since Solara finds a page by its module's name and passes it nothing."""


class _TabMatch(LiveMatch):
    """Solara handles a tab's clicks one at a time, so a long step must not keep Reset waiting."""

    step_wait = 0.5


@solara.component  # type: ignore[untyped-decorator]
def Page() -> None:  # noqa: N802
    """Each tab has a match of its own."""
    assert menu
    model = solara.use_reactive(solara.use_memo(lambda: _TabMatch(menu), []))
    current = model.value
    solara.use_effect(lambda: current.close, [current])
    fields = solara.use_memo(lambda: {"menu": menu, **menu.fields()}, [])
    solara.Title("Outbid live")
    solara.Style(_STYLE)
    # SolaraViz's own grid gives every chart a fixed box, which cuts these off.
    SolaraViz(model, components=[], model_params=fields, name="Outbid live")
    View(current)


@solara.component  # type: ignore[untyped-decorator]
def View(model: LiveMatch) -> None:  # noqa: N802
    update_counter.get()  # SolaraViz raises it after each step.
    work, is_playing = model.work, model.work.is_alive()

    def draw_when_done() -> None:
        if is_playing:
            work.join()
            force_update()

    solara.use_thread(draw_when_done, [work, is_playing], intrusive_cancel=False)
    dark = solara.lab.use_dark_effective()
    with solara.Column(style={"padding": "4px 16px"}):
        if model.problem:
            solara.Error(shown(model.problem))
        if history := model.history:
            solara.Text(shown(model.game.title()), style={"font-size": "1.3em"})
            status = f"{' v '.join(history.labels)}: round {history.round:,} of {history.rounds:,}"
            solara.Text(shown(status), classes=["status"])
        hint = (
            "Playing. Reset stops it." if is_playing else "New settings apply when you press Reset."
        )
        solara.Text(hint, style={"opacity": "0.7"})
        solara.Div([_picture(each, dark) for each in model.charts()], classes=["charts"])


def _picture(chart: Chart, dark: bool) -> Any:
    """As an image, in which no entrant's name can act as markup."""
    # All of one width with their axes, so that their text is of one size.
    figure = chart.figure(310) | {
        "width": 370,
        "config": theme("dark" if dark else "light"),
        "autosize": {"type": "fit-x", "contains": "padding"},
    }
    svg = vl_convert.vegalite_to_svg(figure, allowed_base_urls=[])
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"
    return solara.v.Html(tag="img", attributes={"src": source, "alt": shown(chart.title)})
