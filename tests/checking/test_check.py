"""Each agent below marks with `# here` the line that its finding must name."""

import re
import textwrap
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import outbid
from outbid.checking import findings
from outbid.scenarios import DollarAuction
from outbid.tournament import presets

pytestmark = pytest.mark.usefixtures("shared_server")

FAULTY = {
    "raises": ("exception", "ZeroDivisionError", """
        def share(view):
            print("dividing by", view.mine, "\\x1b[2J")
            return view.stake // view.mine  # here
        def bid(view):
            return share(view)
    """),
    "raises_late": ("exception", "round 301", """
        def bid(view):
            assert view.round < 300  # here
            return view.budget if view.theirs < view.budget else None
    """),
    "no_argument": ("exception", "TypeError", """
        def bid():  # here
            return 1
    """),
    "exits": ("exit", "status 0", """
        import os
        def bid(view):  # here
            os._exit(0)
    """),
    "breaks_numpy": ("exception", "alters a library", """
        import numpy
        numpy.zeros = None
        def bid(view):  # here
            return 1
    """),
    "syntax": ("import", "SyntaxError", """
        def bid(view)  # here
            return 1
    """),
    "overbids": ("illegal", "51", """
        def bid(view):
            if view.round == 7:
                return view.budget + 1  # here
            return None
    """),
    "bad_route": ("illegal", "network", """
        def route(view):
            if view.round < 3:
                return 0
            return view.routes  # here
    """),
    "bad_arm": ("illegal", "--game dollar-auction", """
        class Agent:
            def __init__(self, seat): pass
            def choose(self):
                return 20  # here
            def learn(self, feedback): pass
    """),
    "hangs": ("timeout", "2 s", """
        def bid(view):
            print("thinking")
            while True: pass  # here
    """),
    "crashes": ("crash", "crashed", """
        import os
        def bid(view):
            os.abort()  # here
    """),
    "unseeded": ("randomness", "default_rng()", """
        import numpy as np
        rng = np.random.default_rng()  # here
        def bid(view):
            return int(rng.integers(1, 9)) if view.theirs == 0 else None
    """),
    "clock": ("randomness", "time.time_ns()", """
        import time
        def bid(view):
            return 1 + time.time_ns() // 1000 % 7 if view.theirs == 0 else None  # here
    """),
    "leak_beside_cache": ("leak", "leaks state", """
        cache = {}
        seen = []
        def bid(view):  # here
            seen.append(cache.setdefault(view.theirs, view.theirs + 1))
            return seen[-1] if len(seen) < 30 and view.theirs < 9 else None
    """),
    "slow_leak": ("leak", "leaks state", """
        calls = 0
        def bid(view):  # here
            global calls
            calls += 1
            return view.budget if calls < 1000 and view.theirs < view.budget else None
    """),
    "leaky_default": ("leak", "leaks state", """
        def bid(view, seen=[]):  # here
            seen.append(1)
            return 3 if len(seen) < 30 and view.theirs < 3 else None
    """),
    "leaky_class": ("leak", "leaks state", """
        class Agent:
            plays = []
            def __init__(self, seat): self.arms = seat.arms
            def choose(self): return min(len(self.plays), self.arms - 1)  # here
            def learn(self, feedback): self.plays.append(feedback.arm)
    """),
}  # fmt: skip

WARNED = {
    "shy": ("passive", "never bid", """
        def bid(view):  # here
            return None
    """),
    "slow": ("slow", "on one core", """
        import time
        def bid(view):  # here
            time.sleep(0.03)
            return 1 if view.theirs == 0 else None
    """),
}  # fmt: skip

GOOD = {
    "cached": """
        import functools
        cache, calls = {}, []
        @functools.cache
        def limit(stake): return stake // 2
        def bid(view):
            calls.append(1)
            offer = cache.setdefault(view.theirs, view.theirs + 1)
            return offer if offer < limit(view.stake) else None
    """,
    "global_random": """
        import random
        import numpy as np
        BOLDNESS = random.random()
        def bid(view):
            if view.theirs < 9 and random.random() < 0.2 + BOLDNESS:
                return view.theirs + np.random.randint(1, 4)
    """,
    "a_vandal": """
        import numpy
        numpy.random.randint = None
        def bid(view): return 1 if view.theirs == 0 else None
    """,
    "both_functions": """
        def bid(view): return 1 if view.theirs == 0 else None
        def route(view): return view.round % view.routes
    """,
}

FLAWED = FAULTY | WARNED


@pytest.fixture(scope="module")
def checked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("agents")
    for name, source in (GOOD | {name: case[2] for name, case in FLAWED.items()}).items():
        (folder / f"{name}.py").write_text(textwrap.dedent(source))
    (folder / "pair").mkdir()
    (folder / "pair/notes.py").write_text("\nlog = []\n")
    (folder / "pair/agent.py").write_text(
        "import notes\nfrom notes import log\ndef bid(view):\n    log.append(1)\n"
        "    return 3 if len(log) < 30 and view.theirs < 3 else None\n"
    )
    return outbid.check(folder, move_timeout=2)


def about(checked, name):
    return [each for each in checked if each.entrant == name]


@pytest.mark.parametrize("name", FLAWED)
def test_a_flaw_is_named_with_its_file_and_line(checked, name):
    kind, words, source = FLAWED[name]
    line = source[: source.index("# here")].count("\n") + 1
    (finding,) = about(checked, name)
    assert finding.kind == kind
    assert finding.message.startswith(f"{name}.py, line {line}: ")
    assert words in finding.message
    assert (name in checked.faulty) == (name in FAULTY)


@pytest.mark.parametrize("name", GOOD)
def test_a_good_agent_has_no_error(checked, name):
    assert name in checked.played
    assert name not in checked.faulty


def test_a_file_plays_each_game_that_it_has_a_function_for(checked):
    assert [each.split(":")[0] for each in checked.played["both_functions"]] == [
        "auction",
        "network",
    ]
    assert len(checked.played["cached"]) == 1


def test_a_leak_through_the_file_beside_the_agent_is_found(checked):
    assert about(checked, "pair")[0].kind == "leak"


def test_what_an_agent_printed_is_shown_but_cannot_drive_the_terminal(checked):
    assert about(checked, "hangs")[0].printed == "thinking"
    assert r"| dividing by 0 \x1b[2J" in str(checked)
    assert "\x1b" not in str(checked)


def test_an_assertion_fails_with_the_explanation(checked):
    assert not checked
    with pytest.raises(AssertionError, match=re.escape("raises.py, line 4: ZeroDivisionError")):
        checked.assert_ok()


def test_a_closure_that_leaks_is_found_in_a_live_function():
    rng = np.random.default_rng(0)

    def bid(view):
        return int(rng.integers(1, 5)) if view.theirs == 0 else None

    (finding,) = outbid.check(bid, DollarAuction(stake=5, budget=9))
    assert finding.kind == "leak"


def test_a_tournament_file_gives_the_game_and_the_settings(tmp_path):
    (tmp_path / "mine.py").write_text("def bid(view, offer):\n    return offer\n")
    (tmp_path / "t.toml").write_text(
        '[auction]\nstake = 5\nbudget = 9\n[[entrants]]\nagent = "mine.py"\noffer = 10\n'
    )
    (finding,) = outbid.check(tmp_path / "mine.py", tmp_path / "t.toml")
    assert finding.kind == "illegal"
    assert "10" in finding.message


@pytest.mark.parametrize(
    ("seconds", "text"), [(3e-6, "3.0 µs"), (0.03, "30 ms"), (90, "90 s"), (9_000, "2.5 hours")]
)
def test_a_duration_is_given_in_a_unit_that_suits_it(seconds, text):
    assert findings.duration(seconds) == text


def test_the_check_works_in_every_preset(tmp_path):
    (tmp_path / "mine.py").write_text(textwrap.dedent(GOOD["both_functions"]))
    with ThreadPoolExecutor(2) as threads:
        for found in threads.map(lambda name: outbid.check(tmp_path / "mine.py", name), presets()):
            found.assert_ok()
