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
    tab.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done, 20)))")
    tab.wait_for_selector("body[aria-busy=false]")
    return tab


def drawn(tab, section):
    figures = tab.locator(f"#{section} figure:has(.plot > svg)").all()
    return [each.get_attribute("data-chart") for each in figures]


def cells(tab):
    return tab.locator("[data-chart=payoffs] .mark-rect.role-mark path")


def names(tab):
    return tab.locator(".board").first.locator("tr:not(.out) bdi").all_text_contents()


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
        tab.get_by_role("button", name=heading).first.click()
        assert names(tab) == table.sort_values(column, ascending=rising)["entrant"].tolist()


def test_a_click_on_the_heatmap_opens_that_pair(visit, auction):
    tab, (_, second, third) = visit(auction), auction.table["entrant"]
    assert drawn(tab, "field") == ["scores", "payoffs", "nash-gap", "regret"]
    cells(tab).last.click(position={"x": 4, "y": 4})
    settled(tab)
    assert tab.locator("#line-up option:checked").text_content() == " vs ".join(
        sorted([second, third])
    )
    earned = auction.pairs().loc[third, second]
    assert f"{third} earned {earned:.3f}" in tab.inner_text("#pair")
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
    tab.select_option("#line-up select", label="elp vs malicious vs oneill")
    assert drawn(settled(tab), "line-up") == [
        "nash-gap",
        "relative-gap",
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
    assert (
        f"× {network.table['entrant'][0]}" in tab.locator("#line-up option:checked").text_content()
    )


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
    assert set(HOSTILE[2:]) <= set(
        tab.locator("#field [data-chart=regret] text").all_text_contents()
    )
    oracle = ""
    for cell in cells(tab).all()[:4]:
        cell.hover(position={"x": 4, "y": 4})
        oracle += tab.inner_text("#vg-tooltip-element")
    assert all(name in oracle for name in HOSTILE)
    for index in range(10):
        tab.select_option("#line-up select", index=index)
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


def test_the_page_opens_with_its_finding_and_keeps_the_ratings_a_step_away(visit, auction):
    tab, (first, second) = visit(auction), auction.table.head(2).to_dict("records")
    assert f"{first['score'] - second['score']:.3f} ahead of {second['entrant']}" in tab.inner_text(
        "header"
    )
    assert "Elo" not in tab.inner_text("main") + repr(auction)
    tab.get_by_text("Other ratings").click()
    assert "Elo" in tab.inner_text("#ratings")
    assert tab.locator(".board").first.locator("td:nth-child(3) b").all_text_contents() == [
        f"{first['score']:.3f}"
    ]


def test_back_and_reload_keep_to_what_the_address_names(visit, auction):
    tab, (first, second, third) = visit(auction), auction.table["entrant"]
    tab.locator(".board a", has_text=third).first.click()
    rivals = auction.pairs().loc[third].dropna().sort_values()
    assert settled(tab).locator("#entrant tbody a").all_text_contents() == list(rivals.index)
    assert {"regret", "sample"} <= set(drawn(tab, "entrant"))
    tab.locator("#entrant a", has_text=second).click()
    tab.reload()
    assert third in settled(tab).inner_text("#pair")
    tab.go_back()
    assert settled(tab).locator("#entrant option:checked").text_content() == third
    tab.go_back()
    assert settled(tab).locator("#entrant option:checked").text_content() == first
    assert third not in tab.inner_text("#pair")
    tab.fill("#line-up input", third.upper())
    assert tab.locator("#line-up option").count() == 2


def test_a_line_up_shows_its_own_payoffs_and_its_map_zooms(visit, network):
    tab, seats = visit(network), network.results.seats
    tab.select_option("#line-up select", label="elp vs malicious vs oneill")
    own = seats[(seats["lineup"] == "elp vs malicious vs oneill") & (seats["entrant"] == "elp")]
    assert f"elp earned {own['payoff'].mean():.3f}" in settled(tab).inner_text("#pair")
    assert "relative gap" in tab.inner_text("#pair")
    before = tab.locator("[data-chart=map] svg").bounding_box()["width"]
    tab.get_by_label("Zoom in").click()
    assert settled(tab).locator("[data-chart=map] svg").bounding_box()["width"] > 1.9 * before


def test_charts_follow_the_window_and_a_class_keeps_its_names_on_a_phone(visit, play):
    names = [f"a-long-name-that-differs-at-its-end-{n}" for n in range(30)]
    tab = visit(play(DollarAuction(), [outbid.entrant("random", name=each) for each in names]))
    for width in (1000, 390):
        tab.set_viewport_size({"width": width, "height": 800})
        assert settled(tab).evaluate("document.documentElement.scrollWidth") == width
        scores = tab.locator("[data-chart=scores]")
        assert scores.locator("svg").bounding_box()["width"] < scores.bounding_box()["width"]
    labels = tab.locator("[data-chart=payoffs] .role-axis-label text[opacity='1']")
    assert (labels.count(), len(set(labels.all_text_contents()))) == (60, 30)


def test_paper_has_every_column_and_dark_text(visit, auction):
    tab = visit(auction, 700, "dark")
    tab.emulate_media(media="print")
    table = tab.locator(".board").first.bounding_box()
    assert table["x"] + table["width"] <= 700
    ink = "getComputedStyle(document.querySelector('.role-axis-label text')).fill"
    assert tab.evaluate(ink) == "rgb(34, 38, 43)"


def test_the_measure_that_ranks_has_its_own_interval(visit, auction):
    board = outbid.Leaderboard(auction.results, "regret")
    row = board.table.iloc[0]
    assert f"{row['regret_low']:z.3f} to {row['regret_high']:z.3f}" in visit(board).inner_text(
        "#leaderboard"
    )
    bounds = auction.table[["win_rate_low", "win_rate_high"]]
    assert bounds.min(axis=None) >= 0
    assert bounds.max(axis=None) <= 1


def test_a_chart_can_hold_total_regret_against_one_opponent(auction):
    first, second, _ = auction.table["entrant"]
    chart = auction.chart("regret", entrants=[first], opponent=second, total=True)
    (line,) = chart.spec["data"]["values"]
    regret = auction.pairs("regret").loc[first, second]
    assert line["y"][-1] == pytest.approx(regret * line["x"][-1], rel=1e-5)
    assert chart.title == f"Total regret against {second}"
