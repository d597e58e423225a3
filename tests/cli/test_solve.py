import json
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("preset", "trips", "selfish", "best"),
    [("braess", 4000, 80, 64.6875), ("braess-closed", 4000, 65, 65), ("pigou", 1000, 1, 0.75)],
)
def test_the_classic_networks_have_their_known_costs(command, preset, trips, selfish, best):
    facts = json.loads(command("solve", preset, "--json").out)
    keys = ("total_cost", "optimal_total_cost", "price_of_anarchy")
    expected = [trips * selfish, trips * best, selfish / best]
    assert [facts[key] for key in keys] == pytest.approx(expected)
    assert sum(link["flow"] * link["cost"] for link in facts["links"]) == pytest.approx(expected[0])
    assert f"Price of anarchy: {selfish / best:.6f}" in command("solve", preset).out


def test_a_large_network_shows_its_busiest_links(command):
    assert "These are the 20 busiest" in command("solve", "grid").out
    assert len(json.loads(command("solve", "grid", "--json").out)["links"]) == 80


def test_files_are_found_beside_the_tournament_and_trips_within_a_zone_are_reported(command):
    Path("town").mkdir()
    Path("town/links.csv").write_text("source,target,constant,slope\na,b,1,0.5\n")
    Path("town/trips.csv").write_text("origin,destination,demand\na,b,10\na,a,3\n")
    Path("town/t.toml").write_text('[congestion]\nnetwork = "links.csv"\ndemand = "trips.csv"\n')
    text = command("solve", "town/t.toml").out
    assert "1 link, 1 pair, 10 trips." in text
    assert "3 more trips stay within one zone" in text
    assert json.loads(command("solve", "town/t.toml", "--json").out)["beckmann"] == 35


@pytest.mark.parametrize("line", ['network = "lost.csv"', "network = 3", 'network = "grid(1)"'])
def test_a_bad_network_gets_one_message(command, line):
    Path("t.toml").write_text(f"[congestion]\n{line}\n")
    result = command("solve", "t.toml")
    assert (result.status, result.out, len(result.err.splitlines())) == (2, "", 1)
