import pytest

from outbid.scenarios import InputError
from outbid.scenarios.congestion import read_network

HEADER = "~ init_node term_node capacity length free_flow_time b power speed toll link_type ;\n"
FIRST = "\t1\t2\t100\t3\t6\t0.15\t4\t50\t7\t1\t;\n"
NET = (
    "<NUMBER OF ZONES> 3\n<FIRST THRU NODE> 1\n<NUMBER OF LINKS> 3\n<END OF METADATA>\n"
    + HEADER
    + FIRST
    + "\t2\t3\t200\t5\t4\t0.5\t2\t50\t0\t1\t;\n"
    + "\t3\t1\t100\t2\t9\t1\t1\t50\t0\t1\t;\n"
)
TRIPS = "<TOTAL OD FLOW> 35.5\n<END OF METADATA>\nOrigin 1\n2 : 10; 3 : 20.5;\nOrigin 3\n1 : 5;\n"


@pytest.fixture
def read(tmp_path):
    def read(net=NET, trips=TRIPS, **factors):
        (tmp_path / "a_net.tntp").write_bytes(net.encode())
        (tmp_path / "a_trips.tntp").write_bytes(trips.encode())
        return read_network("a_net.tntp", "a_trips.tntp", folder=tmp_path, **factors)

    return read


def with_first(fields):
    return NET.replace(FIRST, "\t" + fields.replace(" ", "\t") + "\t;\n")


def test_costs_follow_bpr_with_tolls_and_lengths(read):
    network = read(toll_factor=2, distance_factor=0.1)
    assert network.costs.at(200) == pytest.approx([20.4 + 14 + 0.3, 6 + 0.5, 27 + 0.2])
    assert network.demand.tolist() == [10, 20.5, 5]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n"),
        ("\t;", ""),
        ("\t;", ";"),
        ("\t", "  "),
        ("\t100\t", "\t1.0e+002\t"),
        ("\t50\t7", "\t\t7"),
        ("\t7\t1\t", "\t7\t\t"),
        ("\t0.15", "\t\t0.15"),
        ("<FIRST THRU NODE> 1\n", ""),
        ("<FIRST", "<NUMBER OF NODES> 99\n<ORIGINAL HEADER>~ a b\n<FIRST"),
        ("METADATA>", "METADATA> ~ drawn in 1998"),
        ("METADATA>", "METADATA> drawn in 1998"),
        (";\n", ";\n~ a comment\n\n"),
        (HEADER, ""),
        (" power", ""),
        ("ZONES> 3", "ZONES> 2"),
    ],
)
def test_the_layout_of_a_network_file_changes_nothing(read, old, new):
    assert old in NET
    assert read(NET.replace(old, new), toll_factor=1).digest == read(toll_factor=1).digest


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n"),
        (" : ", ":"),
        (";", ""),
        ("35.5", "36"),
        ("35.5", "4e+001"),
        ("Origin 3", "Origin 2\n\n~ empty\nOrigin\t3"),
        ("2 : 10;", "2 : 4; 9 : 0; 2 : 6;"),
    ],
)
def test_the_layout_of_a_trips_file_changes_nothing(read, old, new):
    assert old in TRIPS
    assert read(trips=TRIPS.replace(old, new)).digest == read().digest


@pytest.mark.parametrize(("names", "toll"), [("toll speed type", 50), ("speed lanes type", 0)])
def test_the_header_says_which_column_is_the_toll(read, names, toll):
    network = read(NET.replace("speed toll link_type", names), toll_factor=1)
    assert network.costs.at(0)[0] == 6 + toll


@pytest.mark.parametrize(
    ("fields", "cost"),
    [
        ("100 3 0 0.15 4", 0),
        ("0 3 0 0.15 4", 0),
        ("0 3 6 0 4", 6),
        ("100 3 6 0.5 0", 9),
        ("1 3 6 4e-71 16.83", 6 * (1 + 4e-71 * 200**16.83)),
        ("1 3 1e-8 1e9 1", 2000 + 1e-8),
    ],
)
def test_extreme_parameters_give_the_formulas_cost(read, fields, cost):
    assert read(with_first(f"1 2 {fields} 50 0 1")).costs.at(200)[0] == pytest.approx(cost)


@pytest.mark.parametrize(("fields", "links"), [("9 1 1", 4), ("9 0 inf", 3), ("0 1 1", 3)])
def test_a_parallel_link_is_kept_unless_it_is_closed(read, fields, links):
    assert len(read(NET + f"1 2 {fields} 0.15 4 50 0 1;").tails) == links


def test_a_zone_on_a_connector_of_no_length_is_reached_for_nothing(read):
    connectors = "3\t2146237932\t9\t0.0\tinf\t0.15\t4\t45\t0\t1\t;\n"
    connectors += "2146237932\t3\t0\t0.0\t\t0.15\t4\t0\t0\t0\t;\n"
    network = read(NET + connectors, "Origin 1\n2146237932 : 2;\nOrigin 2146237932\n1 : 3;")
    assert network.nodes[-1] == "2146237932"
    assert network.costs.at(50)[3:].tolist() == [0, 0]


def test_trips_within_a_zone_are_counted(read):
    network = read(trips=TRIPS + "3 : 2.5;")
    assert (network.within_zones, network.demand.sum()) == (2.5, 35.5)


def test_positions_come_from_the_node_file(read, tmp_path):
    (tmp_path / "A_Node.tntp").write_text("Node X Y ;\n1 0 0 ;\n3 5 6 ;\n2 1 2 ;\n")
    assert read().positions.tolist() == [[0, 0], [1, 2], [5, 6]]


@pytest.mark.parametrize(
    ("net", "trips", "message"),
    [
        (TRIPS, NET, "net.tntp, line 3: .*swapped"),
        (NET, NET, "trips.tntp, line 6: .*swapped"),
        (NET.replace("NODE> 1", "NODE> 3"), TRIPS, "trips.tntp, line 4: no route .*THRU NODE> 3"),
        (with_first("1 2 9 3 inf 1 4 50 0 1"), TRIPS, "trips.tntp, line 4: no route .*line 6"),
        (with_first("1 2 9 3 6 -1 4 50 0 1"), TRIPS, "net.tntp, line 6: .*fall with load"),
        (with_first("1 2 -9 3 6 1 4 50 0 1"), TRIPS, "line 6: capacity is negative"),
        (with_first("1 2 9 3  1 4 50 0 1"), TRIPS, "line 6: free_flow is missing"),
        (with_first("1 2 3 6 1 4 50 0 1"), TRIPS, "line 6: this row has 9 fields"),
        (with_first("1 2 9 3 six 1 4 50 0 1"), TRIPS, "line 6: free_flow is 'six'"),
        (NET.replace(FIRST, ""), TRIPS, "line 3: <NUMBER OF LINKS> is 3, but the file has 2"),
        (NET, TRIPS.replace("1 : 5;", ""), "line 1: <TOTAL OD FLOW> is 35.5, but .* 30.5"),
        (NET, TRIPS + "8 : 1;", "trips.tntp, line 7: unknown node '8'"),
        (NET, TRIPS + "2 : -1;", "trips.tntp, line 7: demand is negative"),
        (NET, TRIPS + "2 : ;", "trips.tntp, line 7: expected 'destination : trips'"),
    ],
    ids=lambda value: "" if "\n" in value else value,
)
def test_a_fault_is_named_with_its_file_and_line(read, net, trips, message):
    with pytest.raises(InputError, match=message):
        read(net, trips)
