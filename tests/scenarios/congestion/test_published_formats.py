"""Networks as transport tools write them."""

import networkx as nx
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import outbid
from outbid.scenarios import Congestion
from outbid.scenarios.congestion import read_network

GMNS = "from_node_id,to_node_id,length,lanes,free_speed,capacity"
LINKS = "source,target,free_flow,capacity,b,power\n1,2,4,900,0.15,4\n2,1,4,900,0.15,4"
TRIPS = {(1, 2): 600, (2, 1): 250}


def saved(folder, **files):
    for name, text in files.items():
        (folder / f"{name}.csv").write_text(text)
    return folder


def pairs(network):
    ends = zip(network.origins, network.destinations, network.demand, strict=True)
    return {(network.nodes[a], network.nodes[b]): trips for a, b, trips in ends}


@pytest.mark.parametrize(
    ("more", "cells", "config", "minutes", "capacity"),
    [
        ("", "", None, 6, 1800),
        ("", "", "long_length,speed\nmiles,kph", 6 * 1.609344, 1800),
        (",osm_way_id", ",77", None, 0.006, 1800),
        (",VDF_fftt1,VDF_cap1", ",2,500", None, 2, 500),
        (",VDF_fftt1,VDF_cap1", ",,", None, 6, 1800),
    ],
)
def test_gmns_costs(tmp_path, more, cells, config, minutes, capacity):
    link = f"{GMNS}{more}\n1,2,5,2,50,900{cells}"
    saved(tmp_path, link=link, demand="o_zone_id,d_zone_id,volume\n1,2,600\n2,1,")
    if config:
        saved(tmp_path, config=config)
    network = read_network(tmp_path)
    assert network.costs.at(0) == pytest.approx([minutes])
    assert network.costs.at(capacity) == pytest.approx([1.15 * minutes])
    assert pairs(network) == {("1", "2"): 600}


def test_gmns_zones_differ_from_nodes_and_give_no_short_cut(tmp_path):
    rows = ["1,2,1,1,60,1e9,1,", "2,3,9,1,60,1e9,0,auto", "3,4,1,1,60,1e9,1,", "1,4,1,0,5,,1,walk"]
    saved(
        tmp_path,
        link="\n".join([f"{GMNS},directed,allowed_uses", *rows]),
        node="node_id,zone_id\n1,4\n2,7\n3,7\n4,1.0",
        demand="o_zone_id,d_zone_id,volume\n4,1,10\n7,1,5\n7,7,2",
    )
    (tmp_path / "t.toml").write_text('[congestion]\nnetwork = "."')
    game = outbid.tournament.TournamentFile.read(tmp_path / "t.toml").scenario
    assert pairs(game.solved.network) == {("1", "4"): 10, ("zone 7", "4"): 5}
    assert game.equilibrium.total_cost == pytest.approx(10 * 11 + 5 * 1)
    assert game.solved.network.within_zones == 2
    with pytest.raises(outbid.InputError, match="has the zone '2'"):
        read_network(tmp_path, {(2, 1): 1})
    with pytest.raises(outbid.InputError, match="no trips"):
        read_network(tmp_path, {})


@pytest.mark.parametrize(
    "trips",
    [
        ",1,2\n1.0,0,600\n2.0,250,0",
        "Morning\n\nfrom/to;2;1;Total\n1;600,0;;600\n2;-;250;250\nTotal;600;250;850\n;;",
        "O,D,Ton\n1,2,600\n2,1,250",
        "origin,destination,volume,demand\n1,2,1,600\n2,1,1,250",
    ],
)
def test_the_forms_of_a_demand_agree(tmp_path, trips):
    saved(tmp_path, links=LINKS, trips=trips)
    network = read_network("links.csv", "trips.csv", folder=tmp_path)
    assert pairs(network) == {("1", "2"): 600, ("2", "1"): 250}


def test_the_forms_of_links_agree(tmp_path):
    tntp = "Init node,Term node,Free Flow Time,Capacity,B,Power,directed\n1,2,4,900,0.15,4,FALSE"
    saved(tmp_path, links=LINKS, tntp=tntp)
    square = pd.DataFrame([[None, 600], [250, 0]], [1, 2], ["1", "2"])
    expected = read_network(tmp_path / "links.csv", TRIPS).digest
    assert read_network(tmp_path / "tntp.csv", TRIPS).digest == expected
    assert read_network(pd.read_csv(tmp_path / "tntp.csv"), square).digest == expected


def test_no_route_passes_below_the_first_through_node():
    links = pd.DataFrame({"source": [1, 3, 1], "target": [3, 2, 2], "constant": [1, 1, 9]})
    game = Congestion(network=links.assign(slope=0), demand={(1, 2): 1})
    assert game.equilibrium.total_cost == 2
    assert game.changed(first_through_node=4).equilibrium.total_cost == 9


def test_columns_that_did_not_count_get_a_remark(tmp_path):
    saved(tmp_path, links="source,target,constant,slope,toll,lanes\n1,2,1,0,3,2\n2,1,1,0,0,1")
    toll, lanes = read_network(tmp_path / "links.csv", TRIPS).remarks
    assert toll.startswith("The toll of 1 link is not charged")
    assert lanes == "`lanes` is not applied to the cost or `capacity` of 1 link."
    assert read_network(tmp_path / "links.csv", TRIPS, toll_factor=1).remarks == (lanes,)


@pytest.mark.parametrize("as_file", [False, True])
def test_streets_get_costs_from_their_tags(tmp_path, as_file):
    tags = [
        {"highway": "primary", "maxspeed": "30 mph", "lanes": "4", "oneway": False},
        {"highway": ["trunk", "tertiary"], "maxspeed": ["40", "60"], "lanes": "2", "oneway": True},
        {"highway": "motorway_link", "maxspeed": "none"},
    ]
    graph = source = nx.MultiDiGraph()
    for each in tags:
        graph.add_edge(1, 2, length=1000, **{k: str(v) if as_file else v for k, v in each.items()})
    if as_file:
        nx.write_graphml(graph, source := tmp_path / "town.graphml")
    network = read_network(source, {(1, 2): 1})
    assert network.costs.at(0) == pytest.approx([60 / 48.28032, 60 / 50, 60 / 110])
    assert network.costs.capacity.tolist() == [3000, 1800, 4000]
    assert "the speed of 1 link, the lanes of 1 link, the capacity of 3" in network.remarks[1]


def test_the_demand_may_name_nodes_by_their_labels():
    graph = nx.DiGraph([("n0", "n1", {"constant": 1, "slope": 0})])
    nx.set_node_attributes(graph, {"n0": "Bern", "n1": "Olten"}, "label")
    for trips in ({("Bern", "Olten"): 5}, {("n0", "n1"): 5}):
        assert pairs(read_network(graph, trips)) == {("n0", "n1"): 5}


_CELLS = st.sampled_from(["", "0", "1", "2", "-1", "inf", "nan", "1e999", "x", '"', "1,5", "walk"])


@settings(max_examples=300)
@given(st.data())
def test_gmns_with_any_cells_gives_a_network_or_a_message(tmp_path_factory, data):
    files = {
        "link": [f"{GMNS},osm_way_id,facility_type,directed", "1,2,5,2,50,900,7,trunk,0"],
        "node": ["node_id,zone_id,x_coord,y_coord", "1,1,0,0", "2,2,1,1", "3,2,2,2"],
        "demand": [",1,2", "1,0,5", "2,5,0"],
        "config": ["long_length,speed", "km,mph"],
    }
    files["link"].append("2,3,5,2,50,900,7,trunk,0")
    cells = {name: [row.split(",") for row in rows] for name, rows in files.items()}
    rows = [row for table in cells.values() for row in table]
    for _ in range(data.draw(st.integers(1, 3))):
        row = rows[data.draw(st.integers(0, len(rows) - 1))]
        row[data.draw(st.integers(0, len(row) - 1))] = data.draw(_CELLS)
    texts = {name: "\n".join(map(",".join, table)) for name, table in cells.items()}
    try:
        network = read_network(saved(tmp_path_factory.mktemp("gmns"), **texts))
    except outbid.InputError as error:
        assert ".csv" in str(error)  # noqa: PT017
    else:
        assert (network.costs.at(network.demand.sum()) < float("inf")).all()
