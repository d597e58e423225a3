import pytest

from outbid.agents.faults import FaultError
from outbid.scenarios import Congestion, DollarAuction
from outbid.tournament import Match


@pytest.mark.parametrize("game", [DollarAuction(), Congestion(network="pigou", drivers=4)])
@pytest.mark.parametrize("field", ["round", "memory", "grudge"])
def test_assigning_to_the_view_points_to_its_memory(game, field):
    def agent(view):
        setattr(view, field, 1)

    message = rf"test_views.py, line \d+: AttributeError: view.{field} can't .* view.memory\["
    with (
        Match.model_for(game)(game, [agent, "random"], rounds=5) as match,
        pytest.raises(FaultError, match=message),
    ):
        match.advance()
