import numpy as np
import pytest

import outbid
from outbid import Tournament, entrant
from outbid.agents import FaultError
from outbid.scenarios import Congestion
from outbid.tournament import CongestionMatch

pytestmark = pytest.mark.usefixtures("shared_server")

EVENT = {"rounds": [3, 4], "links": [["13", "14"]], "closed": True}
TURNS = """import numpy as np

def drive(view):
    return np.nan_to_num(view.last_cost).astype(int) % view.routes
"""


@pytest.mark.parametrize("feedback", ["bandit", "links", "full"])
def test_it_sees_what_each_of_its_drivers_would(feedback):
    game = Congestion(drivers=200, feedback=feedback, noise=0.1, events=[EVENT], shares={"a": 0.3})
    whole, single = [], []

    def drive(view):
        whole.append((view, view.costs, view.link_costs))
        return view.round % view.routes

    def route(view):
        single.append((view, view.history[-1:]))
        return view.round % view.routes

    logs = []
    for agent in (drive, route):
        with CongestionMatch(game, [entrant(agent, name="a"), "elp"], 6) as match:
            logs.append(match.advance().log())
    np.testing.assert_equal(*logs)
    own = iter(single)
    for view, costs, link_costs in whole:
        assert view.weight.sum() == pytest.approx(0.3 * 2_262)
        links = {}
        for driver, pair in enumerate(view.pair):
            alone, trips = next(own)
            assert (view.names[pair], view.links[pair]) == (alone.names, alone.links)
            empty = [game.solved.network.costs.at(0)[list(each)].sum() for each in alone.links]
            assert view.free_flow[pair, : alone.routes] == pytest.approx(empty)
            assert alone.free_flow == pytest.approx(empty)
            assert trips == [(view.last_route[driver], view.last_cost[driver])] * bool(view.round)
            if feedback != "links":
                assert {r: c for r, c in enumerate(costs[driver]) if c == c} == alone.costs
            links |= alone.link_costs
        assert {link: cost for link, cost in enumerate(link_costs) if cost == cost} == links


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (None, "each of its 4 drivers, not None"),
        (0, "each of its 4 drivers, not 0"),
        ([[0, 1]] * 4, r"shape \(4, 2\)"),
        ([[0], [0, 1]], "each of its 4 drivers"),
        ([0, 1, 2, 0], "driver 2's route must be a whole number from 0 to 1, not 2"),
        ([0, -1, 0, 0], "not -1"),
        ([0, 0.5, 0, 0], "not 0.5"),
        ([np.nan] * 4, "not nan"),
    ],
)
def test_an_illegal_answer_is_a_fault(answer, cause):
    def drive(view):
        return answer

    with (
        CongestionMatch(Congestion(network="pigou", drivers=4), [drive], 2) as match,
        pytest.raises(FaultError, match=cause),
    ):
        match.advance()


def test_it_plays_the_same_as_a_file_and_as_a_submission_and_passes_check(tmp_path):
    (tmp_path / "class").mkdir()
    (file := tmp_path / "class" / "turns.py").write_text(TURNS)
    game = Congestion(drivers=300, events=[EVENT], shares={"turns": 0.25})
    options = {"rounds": 8, "repetitions": 1, "seed": 1}
    runs = [
        Tournament(game, [*agents, "elp"], **options).run(workers=1)
        for agents in ([file], outbid.submissions(file.parent))
    ]
    assert len(runs[0].seats) == 2
    assert runs[0].seats.equals(runs[1].seats)
    assert outbid.check(file).ok
