import itertools
from unittest import mock

import pytest

from outbid.scenarios import Congestion
from outbid.scenarios.congestion import resource_game
from support.small_networks import listed

SEVENTY_ROUTES = resource_game(
    {name: [1, 1] for name in "abcdefgh"}, list(map(list, itertools.combinations("hgfedcba", 4))), 9
)


@pytest.mark.parametrize("network", ["grid(4,1)", SEVENTY_ROUTES])
def test_a_use_is_a_link_of_one_pair_with_the_routes_that_take_it(network):
    solved = Congestion(network=network, routes=9).solved
    table, uses = solved.table, []
    for pair, routes in enumerate(listed(solved.routes)):
        own = range(*table.use_bounds[pair : pair + 2])
        links = sorted(set(itertools.chain(*routes)))
        assert table.use_link[own].tolist() == links
        for use, link in zip(own, links, strict=True):
            bits = sum(int(word) << 64 * place for place, word in enumerate(table.use_routes[use]))
            assert bits == sum(1 << rank for rank, route in enumerate(routes) if link in route)
        uses += [own[links.index(link)] for link in itertools.chain(*routes)]
    assert table.use.tolist() == uses


def test_each_route_is_named_once_however_many_matches_ask():
    game = Congestion(network="grid(3)", drivers=100)
    arms, solved = game.arm_set(), game.solved
    with mock.patch.object(solved, "route_name", wraps=solved.route_name) as naming:
        for learner in [*range(len(arms.counts))] * 2:
            assert (
                len(arms.names_of(learner))
                == len(arms.of_pair(arms.pair[learner]).links)
                == arms.counts[learner]
            )
    assert naming.call_count == len(solved.routes)
