import pytest

import outbid
from outbid.cli.solve import _solve_network
from outbid.scenarios import Congestion


@pytest.fixture
def pigou(tmp_path):
    """Pigou's roads with the first-best toll of ½, as 50 cents that each count 0.01."""
    links = tmp_path / "links.csv"
    links.write_text("source,target,constant,slope,toll\na,b,1,0,\na,b,0,0.01,50\n")
    return Congestion(network=links, demand={("a", "b"): 100}, toll_factor=0.01, seats=1)


def test_the_optimum_leaves_out_tolls(pigou):
    settled = pigou.equilibrium
    assert (settled.total_cost, settled.total_time, settled.revenue) == pytest.approx((100, 75, 25))
    assert pigou.optimum.link_flows == pytest.approx([50, 50])
    assert pigou.price_of_anarchy == pytest.approx(1)


def test_every_table_has_time_toll_and_revenue_apart(pigou):
    results = outbid.Tournament(pigou, ["oneill"], rounds=10, repetitions=1).run(workers=1)
    last = results.convergence.iloc[-1]
    assert last[["mean_cost", "mean_time", "revenue"]].tolist() == pytest.approx([1, 0.75, 25])
    for table in (results.flows, pigou.solution):
        split = table[["time", "toll", "revenue"]].to_numpy().ravel()
        assert split == pytest.approx([1, 0, 0, 0.5, 0.5, 25])
    notes = " ".join(outbid.Leaderboard(results).notes)
    assert "takes 0.750 and pays 0.250 in tolls at the equilibrium, and takes 0.750" in notes
    assert "paid 0.250 in tolls and took 0.750, against 0.750" in notes
    solved = next(line for line in _solve_network(pigou)[1] if line.startswith("Wardrop"))
    assert solved.split()[2:6] == ["0.7500", "75.0000", "0.2500", "25.0000"]
