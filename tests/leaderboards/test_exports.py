import html
import json
import re

import pandas as pd
import pytest
import rich.console
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import outbid
from outbid.core.errors import printable
from outbid.leaderboards import markup
from outbid.leaderboards.measures import MEASURES
from outbid.leaderboards.sheets import Column
from outbid.scenarios import DollarAuction

NAMES = ["<b>x</b> &amp;", "[red]a|b\\|`c`", r"\bad{$x^2$}_%#~", "=1+1", "**a** [b](c) ![d](e)"]
MESSAGE = "</script>\n# [/red] | \\end{tabular} ^^M\\bad \x1b[2J"


@pytest.fixture(scope="module")
def board():
    entrants = [outbid.entrant("random", name=name) for name in NAMES]
    results = outbid.Tournament(DollarAuction(), entrants, rounds=20, repetitions=1).run(workers=1)
    results._faults = [("<i>out</i>", "error", MESSAGE)]
    return outbid.Leaderboard(results)


def texts(page, tag):
    """The text of each such element of a rendered page, none of which may hold another."""
    rendered = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(page)
    found = re.findall(rf"<{tag}(?: [^>]*)?>(.*?)</{tag}>", rendered, re.DOTALL)
    assert not [each for each in found if "<" in each]
    return [html.unescape(each) for each in found]


def test_names_and_messages_stay_text_in_markdown(board):
    page = board.to_markdown()
    assert [texts(page, "td").count(name) for name in NAMES] == [2] * len(NAMES)
    assert texts(page, "li")[-1] == f"Disqualified: <i>out</i> (error): {printable(MESSAGE)}"


@settings(max_examples=300)
@given(st.text("\\`*_[]()<>|&~#!-+=.:;1a \n", min_size=1).filter(lambda text: text.strip(" ")))
def test_any_text_comes_back_from_markdown(text):
    page = markup.markdown(text, text, [[Column(text, [text], False)]], [text])
    for tag in ("h1", "p", "th", "td", "li"):
        assert texts(page, tag) == [printable(text).strip()]


def test_names_and_messages_stay_text_in_latex(board):
    lines = board.to_latex().splitlines()
    code = "\n".join(line for line in lines if not line.startswith("%"))
    assert r"\textbackslash{}bad\{\$x\textasciicircum{}2\$\}\_\%\#\textasciitilde{}" in code
    commands = set(re.findall(r"\\(?!text)([a-z]+)", code))
    assert commands == {"begin", "end", "toprule", "midrule", "bottomrule", "bigskip"}
    assert not [line for line in lines if "^^" in line or not line.isprintable()]


def test_json_holds_the_whole_table_with_null_for_unknowns(board):
    text = board.to_json()
    document = json.loads(text, parse_constant=pytest.fail)
    *ranked, out = document["entrants"]
    assert [row["score"] for row in ranked] == board.ranked["score"].tolist()
    assert {row["entrant"] for row in ranked} == set(NAMES)
    assert (ranked[0]["rank"], ranked[0]["low"], out["rank"], out["elo"]) == (1, None, None, None)
    assert document["faults"] == [{"entrant": "<i>out</i>", "kind": "error", "message": MESSAGE}]
    assert "</script>" not in text


def test_names_and_messages_stay_text_in_a_terminal(board):
    text = repr(board)
    assert [text.count(f" {name} ") >= 2 for name in NAMES] == [True] * len(NAMES)
    assert "[/red]" in text
    assert "\x1b" not in text


def test_the_exports_are_written_beside_the_csv(board, tmp_path):
    board.write(tmp_path)
    exports = {"md": board.to_markdown(), "tex": board.to_latex(), "json": board.to_json()}
    assert {end: (tmp_path / f"leaderboard.{end}").read_text("utf-8") for end in exports} == exports
    assert {each.column for each in MEASURES.values()} < set(
        pd.read_csv(tmp_path / "leaderboard.csv")
    )


@pytest.mark.parametrize("view", MEASURES)
def test_every_number_shows_whole_in_80_columns(view):
    entrants = [outbid.entrant("elp", name="a-very-long-name" * 3), "random", "oneill"]
    results = outbid.Tournament(DollarAuction(), entrants, rounds=20, repetitions=2).run(workers=1)
    board, console = outbid.Leaderboard(results, view), rich.console.Console(width=80)
    with console.capture() as capture:
        console.print(board)
    cells = [cell for sheet in board.sheets for c in sheet if c.is_number for cell in c.cells]
    assert [cell for cell in cells if cell not in capture.get()] == []
