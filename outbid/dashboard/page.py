"""The page: the settings, the controls, the figures and the match's charts."""

import base64
import functools
from collections.abc import Callable
from typing import Any

import solara
import solara.lab

from ..leaderboards.report import Chart
from ..leaderboards.report.converter import to_svg
from ..leaderboards.report.specs import shown
from .viewer import Viewer, Viewers

_STYLE = """
.live { padding: 8px 16px; overflow-wrap: anywhere; }
.live > * { display: block; margin-bottom: 8px; }
.live .fields, .live .charts, .live .figures { display: grid; gap: 4px 12px; }
.fields { grid-template-columns: repeat(auto-fill, minmax(150px, 1fr)); }
.figures { grid-template-columns: repeat(auto-fill, minmax(260px, 1fr)); font-weight: 500; }
.charts { grid-template-columns: repeat(auto-fill, minmax(min(100%, 320px), 1fr)); }
.charts img { max-width: 100%; }
.theme--dark .charts img { filter: invert(0.88) hue-rotate(180deg); }
.controls > * { margin-right: 8px; }
"""

viewers: Viewers | None = None
"""The server sets this, since Solara finds a page by its module's name and passes it nothing."""


@solara.component  # type: ignore[untyped-decorator]
def Layout(children: list[Any]) -> None:  # noqa: N802
    solara.Div(children)


@solara.component  # type: ignore[untyped-decorator]
def Page() -> None:  # noqa: N802
    assert viewers
    known, session = viewers, solara.get_session_id()
    viewer = solara.use_memo(lambda: known.of(session), [])
    drawing, set_drawing = solara.use_state(0)
    match = viewer.match

    def act(action: Callable[[], object]) -> Callable[[], None]:
        def then_draw() -> None:
            action()
            set_drawing(lambda count: count + 1)

        return then_draw

    def go_on(drawn: int) -> None:
        if drawn == drawing and is_working:
            act(lambda: match.work.join(match.step_wait))()
        elif drawn == drawing and is_playing:
            act(match.step)()

    is_working = match.work.is_alive()
    is_playing = viewer.is_playing and match.running
    solara.Title("Outbid live")
    solara.Style(_STYLE)
    with solara.Div(classes=["live"]):
        Receipt(drawing=drawing, event_drawn=go_on)
        Fields(viewer)
        with solara.Div(classes=["controls"]):
            solara.Button("Reset", act(viewer.reset), color="primary")
            toggle = functools.partial(setattr, viewer, "is_playing", not is_playing)
            solara.Button("❚❚" if is_playing else "▶", act(toggle), disabled=not match.running)
            solara.Button("Step", act(match.step), disabled=is_playing or not match.running)
            solara.lab.ThemeToggle()  # It starts by following the system.
            hint = "Playing. Reset stops it." if is_working else "Reset applies new settings."
            solara.Text(hint, style={"opacity": "0.7"})
        for problem in filter(None, [viewer.mistake, match.problem]):
            solara.Error(shown(problem))
        if match.history:
            solara.Text(shown(match.title), style={"font-size": "1.3em"})
            solara.Text(shown(match.status), classes=["status"])
        solara.Div([solara.Text(shown(each)) for each in match.figures()], classes=["figures"])
        solara.Div([_picture(each) for each in match.charts()], classes=["charts"])


@solara.component_vue("receipt.vue")  # type: ignore[untyped-decorator]
def Receipt(drawing: int, event_drawn: Callable[[int], None]) -> None:  # noqa: N802
    """The browser's word that it has a drawing. Play goes on only then, so steps and clicks
    take turns in one queue, and neither can keep the other out."""


@solara.component  # type: ignore[untyped-decorator]
def Fields(viewer: Viewer) -> None:  # noqa: N802
    _, set_edits = solara.use_state(0)

    def edit(key: str, value: str) -> None:
        viewer.values[key] = value
        set_edits(lambda count: count + 1)

    with solara.Div(classes=["fields"]):
        for key, field in viewer.menu.fields().items():
            given = {"value": viewer.values[key], "on_value": functools.partial(edit, key)}
            if "values" in field:
                solara.Select(field["label"], field["values"], **given)
            else:
                solara.InputText(field["label"], **given)


def _picture(chart: Chart) -> Any:
    """As an image, in which no entrant's name can act as markup."""
    # All of one width with their axes, so that their text is of one size.
    figure = chart.figure(310) | {
        "width": 370,
        "autosize": {"type": "fit-x", "contains": "padding"},
    }
    svg = to_svg(figure)
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"
    return solara.v.Html(tag="img", attributes={"src": source, "alt": shown(chart.title)})
