"""Two learners, beside OpenSpiel's C++ loop and beside plain Mesa and NumPy."""

import importlib.metadata
from collections.abc import Iterator

import pyspiel

import outbid
from outbid.agents import ELP
from outbid.scenarios import DollarAuction

from . import Comparison, _plain, rates

GAME, MANY, CHANCE = DollarAuction(), "ladders(8000)", 0.5


def _tournament(learner: ELP, rounds: int, repetitions: int) -> int:
    entrants = [learner, "malicious"]
    tournament = outbid.Tournament(GAME, entrants, rounds=rounds, repetitions=repetitions)
    return tournament.run(workers=1).played * rounds


def open_spiel() -> int:
    game = pyspiel.create_repeated_game("matrix_pd", {"num_repetitions": 100})
    bots = [pyspiel.make_uniform_random_bot(player, player) for player in range(2)]
    for seed in range(10_000):
        pyspiel.evaluate_bots(game.new_initial_state(), bots, seed)
    return 100 * 10_000


def compare() -> Iterator[Comparison]:
    plain = _plain.stepping(_plain.Auction(GAME), 5_000)
    ours, theirs, base = rates(lambda: _tournament(ELP(), 10_000, 300), open_spiel, plain)
    peer = f"OpenSpiel {importlib.metadata.version('open-spiel')}"
    yield Comparison("ELP against malicious", "rounds/s", ours, peer, theirs, target=1)
    yield Comparison("ELP against malicious", "rounds/s", ours, "Mesa and NumPy", base)

    plain = _plain.stepping(_plain.Auction(GAME, MANY, CHANCE), 30)
    learners = [ELP(arms=MANY, oracle=CHANCE, tuning=each) for each in ("adaptive", "paper")]
    base, *speeds = rates(
        plain, *(lambda each=each: _tournament(each, 5_000, 1) for each in learners)
    )
    for learner, ours in zip(learners, speeds, strict=True):
        work = f"8,000 arms and the oracle, {learner.tuning} tuning"
        yield Comparison(work, "rounds/s", ours, "Mesa and NumPy", base, target=10)
