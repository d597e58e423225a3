"""Compiled agents as users write them, and the mistakes that they make."""

import importlib.resources
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import outbid
from outbid.agents import Chooser, FaultError, Learner, PerArm, inline
from outbid.scenarios import Congestion, DollarAuction
from outbid.tournament import AuctionMatch, CongestionMatch
from support.runs import write

pytestmark = pytest.mark.usefixtures("shared_server")

TEMPLATE = (importlib.resources.files("outbid") / "templates/compiled.py.txt").read_text()
WHOLE_SEAT = (Path(__file__).parents[1] / "fixtures/agents/whole_seat.py.txt").read_text()
"""The same agent as a Record for all of a seat's learners."""
NETWORK = Congestion(network="grid", route_set="equilibrium", routes=4, drivers=60)


def play(file, game=NETWORK):
    model = CongestionMatch if game is NETWORK else AuctionMatch
    return model(game, [outbid.entrant(file, name="mine"), "elp"], 200).advance().log()


@pytest.mark.parametrize("game", [DollarAuction(), NETWORK])
def test_a_learner_plays_as_the_same_algorithm_written_for_a_whole_seat(tmp_path, game):
    learner, whole_seat = write(tmp_path, learner=TEMPLATE, whole_seat=WHOLE_SEAT)
    np.testing.assert_equal(play(learner, game), play(whole_seat, game))


class Counts(Learner):
    visits: PerArm = 10.0
    length: int
    seen: int

    @inline
    def choose(self):
        self.length, self.seen = len(self.visits), self.round + self.rounds + 1_000 * self.index
        return self.arms - 1

    @inline
    def learn(self, feedback):
        self.visits[-1] += 1


class Counter(Chooser):
    name: str = "counter"

    def learners(self, seat):
        return Counts.of(seat)


def test_each_driver_sees_only_its_own_arms_and_numbers():
    player = CongestionMatch(NETWORK, [Counter(), "random"], 7).advance().players[0]
    assert len(set(player.fleet.arms)) > 1
    for index, arms in enumerate(player.fleet.arms):
        own = player.learners.at(index)
        assert own.visits.tolist() == [10] * (arms - 1) + [17]
        assert (own.length, own.seen) == (arms, 6 + 7 + 1_000 * index)


MISTAKES = {
    "no_inline": ("    @inline\n    def choose", "    def choose", "def choose", "marked @inline"),
    "misspelt": ("def choose", "def chose", "@inline", "nothing calls `chose`"),
    "update": ("    @inline\n    def learn(", "    def update(", "def update", "no `learn`"),
    "signature": ("def choose(self", "def choose(self, extra", "@inline", "it must be `choose("),
    "field": ("self.explore:", "self.explor:", "self.explor:", "`explor` is not a field"),
    "allocates": ("< self.explore", "< np.ones(3).sum()", "np.ones(3)", "can't make arrays"),
    "helper": ("< self.explore", "< plain()", "plain()", "mark it @inline"),
    "arm": ("stream.below(", "stream.below(9999 + ", "@inline", "must be a whole number"),
    "bounds": ("+= 1\n", "+= self.plays[10**6]\n", "10**6", "IndexError"),
}


@pytest.mark.parametrize("template", [TEMPLATE, WHOLE_SEAT], ids=["learner", "whole seat"])
@pytest.mark.parametrize("name", MISTAKES)
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_a_mistake_gets_one_line_with_its_file_and_line(tmp_path, template, name):
    right, wrong, marker, words = MISTAKES[name]
    source = template.replace(right, wrong, 1) + "\nimport numpy as np\nplain = lambda: 0\n"
    assert wrong in source
    with pytest.raises(FaultError) as caught:
        play(*write(tmp_path, mine=source))
    line = source[: source.index(marker)].count("\n") + 1
    message = caught.value.fault.message
    assert message.startswith(f"mine.py, line {line}: ")
    assert words in message
    assert len(message) < 200


def test_the_check_finds_an_array_that_is_too_short_for_a_network(tmp_path):
    source = WHOLE_SEAT.replace("width = seat.fleet.width", "width = int(seat.fleet.arms[0])")
    (finding,) = outbid.check(*write(tmp_path, mine=source))
    assert finding.message.startswith("mine.py, line ")
    assert "IndexError" in finding.message
    assert "in the network" in finding.message


def test_with_numba_disabled_an_agent_runs_as_python_and_plays_the_same(tmp_path):
    talker = TEMPLATE.replace("arm = feedback.arm", "arm = feedback.arm; print(f'{self.round!r}')")
    files = write(tmp_path, mine=talker, compiled=TEMPLATE)
    script = (
        "import outbid; from outbid.scenarios import DollarAuction\n"
        "match = outbid.tournament.AuctionMatch(DollarAuction(), ['mine.py', 'elp'], 200)\n"
        "print(match.advance().payoffs().tolist())"
    )
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    options = {"cwd": tmp_path, "env": environment, "text": True, "stderr": subprocess.STDOUT}
    *rounds, payoffs = subprocess.check_output(
        [sys.executable, "-c", script], **options
    ).splitlines()
    assert rounds == [str(each) for each in range(1, 201)]
    assert payoffs == str(play(files[1], DollarAuction()).seats["payoff"].tolist())
