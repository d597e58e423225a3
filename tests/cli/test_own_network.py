import io
import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import outbid
from outbid.scenarios import Congestion
from outbid.scenarios.congestion import resource_game
from outbid.tournament import link_flows

LINKS = "source,target,constant,slope\n=home,work,20,0\n=home,Ring,5,0.1\nRing,work,5,0\n"
GAME = '[congestion]\nnetwork = "links.csv"\ndemand = "trips.csv"\n'
DRIVER = '[[entrants]]\nagent = "mirror-descent"\n'


@pytest.fixture
def town(command):
    def write(more="", links=LINKS, settings="", trips=""):
        Path("links.csv").write_text(links + more)
        Path("trips.csv").write_text(f"origin,destination,demand\n=home,work,300\n{trips}")
        Path("t.toml").write_text(f"rounds = 1000\nrepetitions = 2\n{GAME}{settings}")
        return "t.toml"

    return write


@pytest.mark.parametrize("typo", ["Rinf", "Rng", "Rring", "Rnig"])
@pytest.mark.parametrize(("row", "way"), [("work,{},1,0", "leaves"), ("{},work,1,0", "enters")])
def test_a_misspelt_node_is_refused_unless_the_demand_names_it(command, town, typo, row, way):
    result = command("solve", town(row.format(typo)))
    assert result.status == 2
    assert (
        f"line 5: no link {way} '{typo}', and it has no trips; did you mean 'Ring'?" in result.err
    )
    assert command("solve", town(row.format(typo), trips=f"{typo},work,0")).status == 0


@pytest.mark.parametrize(
    ("end", "near"),
    [("101", "102"), ("node12", "node13"), ("Gate A", "Gate B"), ("east", "west"), ("{x}", "y")],
)
def test_other_dead_ends_are_named(command, town, end, near):
    text = command("solve", town(f"work,{near},1,0\n{near},work,1,0\nwork,{end},1,0")).out
    assert "5 nodes, 6 links" in text
    assert f"1 node is a dead end, with no trips and no way in or no way out: '{end}'." in text


def test_closing_a_link_makes_no_typo_and_is_noted(command, town):
    file = town("work,Rink,1,0\nRink,work,inf,0", settings=f'seats = "all"\n{DRIVER}')
    notes = json.loads(command("solve", file, "--json").out)["notes"]
    assert notes[0] == "1 link is closed, and left out of every list of links: line 6."
    assert "'Rink'" in notes[1]
    assert command("solve", file, "--csv").err.splitlines() == notes
    assert outbid.Leaderboard(outbid.load(file).run(workers=1)).notes[-2:] == notes


@pytest.mark.parametrize("zones", [2, 24])
def test_tntp_files_with_different_zones_are_remarked_on(command, zones):
    Path("links.tntp").write_text("<NUMBER OF ZONES> 2\n<END OF METADATA>\n1 2 9 1 1 0.15 4;\n")
    Path("trips.tntp").write_text(f"<NUMBER OF ZONES> {zones}\n<END OF METADATA>\nOrigin 1\n2:5;")
    Path("t.toml").write_text(GAME.replace(".csv", ".tntp"))
    result = command("solve", "t.toml")
    assert result.status == 0
    assert ("declares 2 zones, and the demand's 24" in result.out) == (zones == 24)


def test_the_solution_is_a_table_in_which_text_stays_text(command, town):
    table = pd.read_csv(io.StringIO(command("solve", town(), "--csv").out)).round(4)
    assert table.to_dict("list") == {
        "source": ["'=home", "'=home", "Ring"],
        "target": ["work", "Ring", "work"],
        "flow": [200, 100, 100],
        "cost": [20, 15, 5],
        "optimal_flow": [250, 50, 50],
    }
    assert outbid.load("braess").scenario.solution["flow"].round().tolist()[-1] == 4000
    assert command("solve", "dollar-auction", "--csv").status == 2
    assert command("solve", "braess", "--csv", "--json").status == 2


def test_a_run_writes_its_flows_and_says_what_a_trip_cost(command, town):
    file = town(settings=f'seats = "all"\n{DRIVER}')
    text = " ".join(command("run", file, "--out", "out", "--workers", 1).out.split())
    results, table = outbid.Results("out"), pd.read_csv("out/flows.csv")
    cost = results.convergence["mean_cost"].iloc[-1]
    assert f"a trip cost {cost:.3f}, against 20.000 at the equilibrium" in text
    assert table["source"].tolist() == ["'=home", "'=home", "Ring"]
    assert table["flow"].tolist() == pytest.approx(results.mean_details("mirror-descent")["flows"])
    assert table["cost"].tolist() == pytest.approx([20, 5 + table["flow"][1] / 10, 5])
    assert table["equilibrium_flow"].tolist() == pytest.approx([200, 100, 100])
    assert table["optimal_flow"].tolist() == pytest.approx([250, 50, 50])


def test_many_line_ups_keep_the_busiest_links(monkeypatch):
    monkeypatch.setattr(link_flows, "MOST_ROWS", 90)
    drivers = ["mirror-descent", "q-learning", "exp3"]
    results = outbid.Tournament(Congestion(), drivers, rounds=10, repetitions=2).run(workers=1)
    part, whole = results.flows, results.only(results.line_ups[-1:]).flows
    assert (len(part), len(whole)) == (90, 80)
    busiest = whole.nlargest(30, "equilibrium_flow").sort_index()
    assert part.tail(30).to_numpy().tolist() == busiest.to_numpy().tolist()
    assert "flows.csv has the 30 busiest of the 80 links." in outbid.Leaderboard(results).notes


def test_a_store_of_the_first_format_has_its_flows(tmp_path):
    kept = shutil.copytree(Path(__file__).parents[1] / "fixtures/format-1", tmp_path / "kept")
    flows = outbid.Results(kept / "congestion").flows
    assert flows["cost"].tolist() == pytest.approx([29.345, 45, 45, 29.3125, 0])
    with pytest.raises(outbid.InputError, match="only a network has flows"):
        _ = outbid.Results(kept / "auction").flows


def test_too_few_entrants_get_a_remedy(command, town):
    remedy = 'add entrants, or use --self-play, or set seats = "all"'
    assert remedy in command("run", town(settings=DRIVER)).err
    assert command("run", "t.toml", "--self-play", "--rounds", 5, "--workers", 1).status == 0


def test_routes_are_labelled_by_ordinals():
    assert Congestion(network="braess").arm_set().names == (
        "shortest",
        "2nd shortest",
        "3rd shortest",
    )
    game = Congestion(network=resource_game([[1, 1]] * 22, [[each] for each in range(22)]))
    assert game.arm_set().names[::10] == ("1st listed", "11th listed", "21st listed")


def test_slips_in_the_files_get_a_remedy(command, town):
    town(links="source,target,free_flow,capacity\n=home,work,1,9\n")
    needed = ", then ".join(GAME.splitlines())
    assert needed in command("solve", "links.csv").err
    assert needed in command("solve", "trips.csv").err
    message = command("solve", "t.toml").err
    assert "b and power are missing" in message
    assert "b = 0.15 and power = 4" in message
    Path("links.csv").write_text(LINKS.replace("Ring", "Brücke"), encoding="cp1252")
    assert 'in Excel, as "CSV UTF-8"' in command("solve", "t.toml").err
