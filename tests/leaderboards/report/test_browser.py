"""The report in headless Chromium. Every test also fails on any console message or request."""

import pytest

import outbid
from outbid.leaderboards.report import page as pages
from outbid.scenarios import DollarAuction

HOSTILE = [
    "</script><script>window.hit=1</script>",
    "<img src=x onerror=window.hit=1>",
    "'\"+\\{{7*7}}<!--&amp;",
    "constructor",
    "__proto__",
]


@pytest.fixture
def visit(browser, tmp_path):
    complaints, tabs = [], []
    address = (tmp_path / "report.html").as_uri()

    def open_report(board, width=1280, scheme="light"):
        board.write(tmp_path)
        size = {"width": width, "height": 900}
        tabs.append(tab := browser.new_page(viewport=size, color_scheme=scheme, offline=True))
        tab.on("console", lambda message: complaints.append(message.text))
        tab.on("pageerror", complaints.append)
        tab.on("request", lambda sent: sent.url == address or complaints.append(sent.url))
        tab.goto(address)
        return settled(tab) if len(board.ranked) else tab

    yield open_report
    for tab in tabs:
        tab.close()
    assert complaints == []


def settled(tab):
    tab.wait_for_selector("body[aria-busy=false]")
    return tab


def drawn(tab, section):
    figures = tab.locator(f"#{section} figure:has(.plot > svg)").all()
    return [each.get_attribute("data-chart") for each in figures]


def cells(tab):
    return tab.locator("[data-chart=payoffs] .mark-rect.role-mark path")


def names(tab):
    return tab.locator(".board bdi").all_text_contents()


def test_a_heading_sorts_by_its_numbers_and_then_the_other_way(visit, auction):
    tab, table = visit(auction), auction.table
    assert names(tab) == table["entrant"].tolist()
    for heading, column, rising in [
        ("Regret", "regret", True),
        ("Regret", "regret", False),
        ("Win rate", "win_rate", False),
        ("Entrant", "entrant", True),
        ("Score", "score", False),
        ("Score", "score", True),
    ]:
        tab.get_by_role("button", name=heading).click()
        assert names(tab) == table.sort_values(column, ascending=rising)["entrant"].tolist()


def test_a_click_on_the_heatmap_opens_that_pair(visit, auction):
    tab, (_, second, third) = visit(auction), auction.table["entrant"]
    assert drawn(tab, "field") == ["scores", "payoffs", "nash-gap", "regret"]
    cells(tab).last.click(position={"x": 4, "y": 4})
    settled(tab)
    assert tab.locator("option:checked").text_content() == " vs ".join(sorted([second, third]))
    earned = auction.pairs().loc[third, second]
    assert f"{third} earned {earned:.3f} against {second}" in tab.inner_text("#pair")
    legend = tab.locator("[data-chart=last-auction]").text_content()
    assert f"{second}: " in legend
    assert f"{third}: " in legend


def test_a_pair_with_no_room_for_charts_still_opens(visit, auction, monkeypatch):
    monkeypatch.setattr(pages, "_ROOM", 1)
    tab = visit(auction)
    cells(tab).last.click(position={"x": 4, "y": 4})
    assert "1 of the 3 line-ups" in settled(tab).inner_text("#pair")
    assert drawn(tab, "line-up") == []


def test_a_network_of_three_seats_fits_a_dark_phone(visit, network):
    tab = visit(network, 360, "dark")
    tab.select_option("select", label="elp vs malicious vs oneill")
    assert drawn(settled(tab), "line-up") == [
        "nash-gap",
        "regret",
        "cost",
        "days",
        "map",
        "arms",
        "arms",
    ]
    assert tab.evaluate("document.documentElement.scrollWidth") == 360
    ground = "document.querySelector('.plot > svg').style.backgroundColor"
    assert tab.evaluate(ground) == "rgb(27, 31, 37)"
    tab.emulate_media(color_scheme="light")
    tab.wait_for_function(f"{ground} == 'rgb(255, 255, 255)'")
    cells(settled(tab)).first.click(position={"x": 4, "y": 4})
    assert f"× {network.table['entrant'][0]}" in tab.locator("option:checked").text_content()


@pytest.mark.parametrize(("width", "columns"), [(390, 1), (430, 1), (1280, 2)])
def test_a_legend_has_the_columns_that_fit(visit, play, width, columns):
    entrants = [outbid.entrant("escalator", name=f"a-long-named-{n}") for n in range(3)]
    plot = visit(play(DollarAuction(), entrants), width).locator("#field [data-chart=nash-gap] svg")
    labels = [each.bounding_box() for each in plot.locator(".role-legend text").all()]
    frame = plot.bounding_box()
    assert max(each["x"] + each["width"] for each in labels) <= frame["x"] + frame["width"]
    assert max(each["y"] + each["height"] for each in labels) <= frame["y"] + frame["height"]
    assert len({round(each["x"] / 50) for each in labels}) == columns


def test_hostile_names_and_errors_stay_text(visit, play, tmp_path):
    file = tmp_path / "broken.py"
    file.write_text(f"def bid(view):\n    raise ValueError({HOSTILE[1]!r})\n")
    entrants = [outbid.entrant("elp", name=name) for name in HOSTILE]
    tab = visit(play(DollarAuction(), [*entrants, outbid.entrant(str(file))]))
    assert sorted(names(tab)) == sorted(HOSTILE)
    assert HOSTILE[1] in tab.inner_text("#faults")
    assert cells(tab).count() == 20
    assert set(HOSTILE[2:]) <= set(tab.locator("[data-chart=regret] text").all_text_contents())
    oracle = ""
    for cell in cells(tab).all()[:4]:
        cell.hover(position={"x": 4, "y": 4})
        oracle += tab.inner_text("#vg-tooltip-element")
    assert all(name in oracle for name in HOSTILE)
    for index in range(10):
        tab.select_option("select", index=index)
    assert settled(tab).evaluate("[window.hit, document.images.length]") == [None, 0]


def test_one_entrant_playing_one_round_once_has_a_report(visit, play):
    tab = visit(play(DollarAuction(), ["elp"], rounds=1, repetitions=1, self_play=True))
    assert drawn(tab, "line-up") == ["nash-gap", "regret", "arms", "last-auction"]
    assert "95% interval" not in tab.inner_text("main")


def test_with_no_match_left_the_report_says_why(visit, play, tmp_path):
    file = tmp_path / "broken.py"
    file.write_text("def bid(view):\n    return 1 / 0\n")
    tab = visit(play(DollarAuction(), ["elp", outbid.entrant(str(file))]))
    assert "too few entrants" in tab.inner_text("#leaderboard")
    assert "division by zero" in tab.inner_text("#faults")
