import pytest

import outbid
from outbid.scenarios import Congestion, DollarAuction


@pytest.fixture(scope="session")
def play():
    def board(game, entrants, rounds=50, repetitions=3, **options):
        tournament = outbid.Tournament(
            game, entrants, rounds=rounds, repetitions=repetitions, **options
        )
        return outbid.Leaderboard(tournament.run(workers=1))

    return board


@pytest.fixture(scope="session")
def auction(play):
    return play(DollarAuction(), ["elp", "oneill", "escalator"], rounds=200)


@pytest.fixture(scope="session")
def network(play):
    game = Congestion(network="braess", drivers=12, seats=3)
    return play(game, ["elp", "malicious", "oneill"], self_play=True)
