import numpy as np
import pytest
from scipy import optimize, special

from outbid import entrant
from outbid.scenarios import Congestion
from outbid.tournament import CongestionMatch


def stochastic_user_equilibrium(solved, theta):
    """The link flows that a logit choice at their own costs gives back."""
    routes, network = solved.routes, solved.network
    uses = np.zeros((len(routes), len(network.costs)))
    for route in range(len(routes)):
        uses[route, routes[route]] = 1

    def excess(flows):
        costs = np.split(uses @ network.costs.at(flows.clip(min=0)), routes.pair_bounds[1:-1])
        chosen = [
            d * special.softmax(-theta * c) for d, c in zip(network.demand, costs, strict=True)
        ]
        return np.concatenate(chosen) @ uses - flows

    found = optimize.root(excess, solved.equilibrium.link_flows)
    assert found.success
    return found.x


@pytest.mark.parametrize("feedback", ["bandit", "links", "full"])
@pytest.mark.parametrize(("network", "theta"), [("braess", 0.1), ("grid(4)", 0.3)])
def test_logit_settles_at_the_stochastic_user_equilibrium(network, theta, feedback):
    game = Congestion(network=network, routes=4, feedback=feedback, drivers=2_000)
    match = CongestionMatch(game, [entrant("logit", theta=theta)], 3_000).advance()
    expected, flows = stochastic_user_equilibrium(game.solved, theta), match.log().details["flows"]
    assert abs(flows - expected).max() < 0.01 * expected.max()
    assert abs(game.equilibrium.link_flows - expected).max() > 0.1 * expected.max()


def test_regret_q_holds_the_values_of_a_plain_learner_with_the_same_trips():
    game = Congestion(network="grid(3)", drivers=40, routes=3)
    match = CongestionMatch(game, [entrant("regret-q", rate_decay=0.95)], 60)
    player, solved = match.players[0], game.solved
    latest = list(player.arms.of_pair(0).free_flow)
    estimates, values = [], [0.0] * 3
    for played in range(60):
        costs = solved.network.costs.at(match.advance(1).flows)
        route = player.fleet.chosen[0]
        latest[route] = costs[solved.routes[route]].sum()
        estimates.append(list(latest))
        means = np.mean(estimates, axis=0)
        values[route] += 0.95**played * (means[route] - means.min() - values[route])
        assert player.learners.at(0).losses == pytest.approx(values)
    assert max(values) > 0


def test_regret_q_finds_the_equilibrium_of_braess():
    match = CongestionMatch(Congestion(network="braess", drivers=200), ["regret-q"], 3_000)
    assert match.advance().mean_cost == pytest.approx(80, rel=0.01)
