import math
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from outbid import InputError
from outbid.leaderboards.report import Line, heatmap, lines
from outbid.leaderboards.report.layout import lay_out
from outbid.leaderboards.report.maps import MOST_LINKS, Map
from outbid.leaderboards.report.play import arms
from outbid.leaderboards.report.styles import Style
from outbid.scenarios.congestion.facts import NetworkMap

TITLES = {"title": "Title", "x": "Across", "y": "Up"}


def texts(chart):
    root = ElementTree.fromstring(chart.svg())
    return ["".join(each.itertext()) for each in root.iterfind(".//{*}text")]


def test_a_log_axis_shows_zero_and_less_on_a_floor_and_breaks_at_nan():
    line = Line("a", [1, 2, 3, 4], [0.5, 0, -1, math.nan])
    chart = lines([line], log_y=True, **TITLES)
    (data,) = chart.spec["data"]["values"]
    assert data["y"] == [0.5, 0.01, 0.01, None]
    assert data["value"] == [0.5, 0, -1, None]
    assert {"≤ 0", "0.1", "1", "Across", "Up"} <= set(texts(chart))


@given(st.lists(st.floats(-1e30, 1e30, width=64) | st.just(math.nan), min_size=1, max_size=5))
def test_any_numbers_lie_within_a_log_axis(values):
    chart = lines([Line("a", range(len(values)), values)], log_y=True, **TITLES)
    low, high = chart.spec["encoding"]["y"]["scale"]["domain"]
    drawn = [each for each in chart.spec["data"]["values"][0]["y"] if each is not None]
    assert low > 0
    assert all(low * 0.999 <= each <= high * 1.001 for each in drawn)


@pytest.mark.parametrize("text", ["<b>&amp;", "a\\\"'b\\", "toString", "a.b[0]", "$x$", "\x1b[1m"])
def test_any_label_stays_text_in_an_svg(text):
    titles, spelt = dict.fromkeys(TITLES, text), text.replace("\x1b", "\\x1b")
    assert texts(lines([Line(text, [1, 2], [3, 4])], **titles)).count(spelt) == 4
    table = pd.DataFrame([[1.0]], [text], [text])
    assert texts(heatmap(table, value=text, **titles)).count(spelt) == 6


def test_a_chart_is_saved_in_the_format_that_its_name_ends_in(tmp_path):
    chart = heatmap(pd.DataFrame([[1, math.nan], [-3, 4]]), value="Value", centre=0, **TITLES)
    for name, start in {"a.svg": b"<svg", "new/a.PNG": b"\x89PNG", "a.pdf": b"%PDF"}.items():
        assert chart.save(tmp_path / name).read_bytes().startswith(start)
    assert "Title" not in chart.save(tmp_path / "bare.svg", titled=False).read_text("utf-8")
    assert ">Title<" in chart._repr_svg_()
    with pytest.raises(InputError, match=r"must end in \.svg"):
        chart.save(tmp_path / "a.gif")


def test_bad_data_gets_a_message():
    with pytest.raises(InputError, match="line 'a': x and y must be equally many"):
        lines([Line("a", [1, 2], [1, 2, 3])], **TITLES)
    with pytest.raises(InputError, match="x must be above 0"):
        lines([Line("a", [0, 1], [1, 2])], log_x=True, **TITLES)
    with pytest.raises(InputError, match="must be numbers"):
        heatmap(pd.DataFrame([["text"]]), value="Value", **TITLES)


def test_of_many_arms_the_most_chosen_are_named():
    plays = np.zeros((2501, 2))
    plays[7], plays[100:109, 1] = 1, 10
    chart = arms("elp", Style.number(0), list(map(str, range(2501))), plays, np.array([1, 91]))
    assert chart.spec["params"][0]["value"] == [*map(str, range(100, 109)), "2,492 other arms"]


def test_sixty_four_entrants_all_look_different():
    assert len({Style.number(index) for index in range(64)}) == 64


def lattice(side):
    nodes = np.arange(side * side).reshape(side, side)
    tails = np.concatenate([nodes[:-1].ravel(), nodes[:, :-1].ravel()])
    return np.array([tails, np.concatenate([nodes[1:].ravel(), nodes[:, 1:].ravel()])])


@pytest.mark.parametrize("side", [4, 20])
def test_a_lattice_without_positions_is_laid_out_as_one(side):
    found = lay_out(side * side, lattice(side))
    true = np.indices((side, side)).reshape(2, -1).T
    distances = [np.linalg.norm(each[:, None] - each, axis=2).ravel() for each in (found, true)]
    assert np.corrcoef(distances)[0, 1] > 0.97


def test_a_large_map_keeps_its_busiest_links():
    tails, heads = lattice(50).tolist()
    flows = np.arange(len(tails), dtype=float)
    facts = {"nodes": list(map(str, range(2500))), "tails": tails, "heads": heads}
    facts |= {"positions": None, "resources": False, "equilibrium_flows": flows}
    chart = Map(NetworkMap(**facts)).chart(flows)
    assert chart.spec["layer"][0]["data"]["values"][0]["load"] == flows[-MOST_LINKS:].tolist()
    assert "4,000 of 4,900" in chart.title


def test_a_link_is_coloured_and_listed_by_its_flow_over_capacity():
    facts = {"nodes": list("abc"), "tails": [0, 1], "heads": [1, 2], "resources": False}
    facts |= {"positions": None, "equilibrium_flows": [1, 1], "free_flow": []}
    drawn, flows = Map(NetworkMap(**facts), [10, 1_000]), np.array([26.0, 850.0])
    assert drawn.chart(flows).spec["layer"][0]["data"]["values"][0]["strain"] == [0.85, 2.6]
    assert drawn.worst_links(flows).spec["params"][0]["value"] == ["a → b", "b → c"]


def test_only_one_way_links_get_an_arrow_which_points_along_them():
    facts = {"nodes": list("abc"), "tails": [0, 1, 1, 2], "heads": [1, 0, 2, 0], "resources": False}
    facts |= {"positions": [[0, 0], [1, 0], [1, 1]], "equilibrium_flows": [1] * 4}
    chart = Map(NetworkMap(**facts)).chart(np.ones(4))
    assert chart.spec["layer"][1]["data"]["values"][0]["angle"] == pytest.approx([0, 225])
    assert "rotate(225)" in chart.svg()
    assert "role-legend-gradient" in chart.svg()


def test_a_large_map_names_the_ends_of_its_busiest_links():
    tails, heads = lattice(8).tolist()
    flows = np.arange(len(tails), dtype=float)
    facts = {"nodes": [f"n{node}" for node in range(64)], "tails": tails, "heads": heads}
    facts |= {"positions": None, "resources": False, "equilibrium_flows": flows}
    named = set(texts(Map(NetworkMap(**facts)).chart(flows)))
    assert {f"n{tails[-1]}", f"n{heads[-1]}"} <= named
    assert f"n{tails[0]}" not in named


@pytest.mark.parametrize("span", [0.013, 0.007, 0.0001, 3000])
def test_a_legend_tells_its_ticks_apart(span):
    table = pd.DataFrame([np.linspace(-0.461, -0.461 + span, 9)], ["row"], list("abcdefghi"))
    ticks = [
        t for t in texts(heatmap(table, title="t", x="x", y="y", value="v")) if t[-1:].isdigit()
    ]
    assert len(set(ticks)) == len(ticks) > 1
