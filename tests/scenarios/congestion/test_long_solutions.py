import pytest

from outbid.cli.solve import _aligned
from outbid.core.status import printing_status
from outbid.scenarios import Congestion
from outbid.scenarios.congestion import solution_cache


@pytest.fixture
def solving(monkeypatch, tmp_path):
    """Gives the status lines of solving a network, as if that took long."""
    monkeypatch.setattr(solution_cache, "cache_folder", lambda: tmp_path)
    monkeypatch.setattr(solution_cache, "_LEAST_SECONDS", 0)
    monkeypatch.setattr("outbid.core.status._SECONDS_BETWEEN_LINES", 0)

    def solve(**settings):
        lines = []
        with printing_status(lines.append):
            facts = Congestion(**{"network": "grid(3)"} | settings).facts()
        return facts, {line.partition(":")[0] for line in lines}

    return solve


def test_a_network_is_solved_once_unless_it_changes(solving):
    facts, phases = solving()
    assert {"Solving the equilibrium", "Solving the optimum"} < phases
    assert solving() == (facts, set())
    assert "Solving the optimum" not in (with_fewer := solving(routes=2)[1])
    assert "Solving the equilibrium within the routes" in with_fewer
    assert "Solving the optimum" in solving(network="grid(3,1)")[1]


def test_a_damaged_solution_is_solved_again(solving, tmp_path):
    first = solving()
    for file in (tmp_path / "solutions").iterdir():
        file.write_bytes(file.read_bytes()[:50])
    assert solving() == first


def test_the_columns_of_a_solution_never_run_together():
    rows = [["Link", "Flow", "Cost"], ["a" * 40, "1" * 30, "2" * 30]]
    assert [line.split() for line in _aligned(rows)] == rows
