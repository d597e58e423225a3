import unicodedata

import pytest

from outbid.scenarios import InputError
from outbid.scenarios.congestion import read_network

LINKS = "source,target,constant,slope\nZürich,Bern,1.5,0.25\nBern,7,1200,0\nZürich,7,4,0.125\n"
TRIPS = "origin,destination,demand\nZürich,7,1500\nBern,7,20.5\nBern,Bern,3\n"
SAVED = {
    "byte-order mark": lambda text: "\ufeff" + text,
    "Windows line ends": lambda text: text.replace("\n", "\r\n"),
    "decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "semicolons": lambda text: text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "capital headings": lambda text: text[:25].upper() + text[25:],
    "padded cells": lambda text: text.replace(",", " ,\xa0"),
    "empty rows": lambda text: text.replace("\n", "\n\n,,\n"),
    "empty columns": lambda text: text.replace("\n", ",,\n"),
    "title": lambda text: "SolvedNetwork; 2024, draft\n\n" + text,
    "quotes": lambda text: text.replace("Bern", '"Bern"'),
    "separate accents": lambda text: unicodedata.normalize("NFD", text),
    "nodes as decimals": lambda text: text.replace(",7,", ",7.0,", 1),
    "spaced thousands": lambda text: text.replace("1200", "1\xa0200").replace("1500", "1 500"),
}


@pytest.fixture
def read(tmp_path):
    def read(links=LINKS, trips=TRIPS, encoding="utf-8"):
        (tmp_path / "links.csv").write_bytes(links.encode(encoding))
        (tmp_path / "trips.csv").write_bytes(trips.encode(encoding))
        return read_network(tmp_path / "links.csv", tmp_path / "trips.csv")

    return read


def test_clean_files_give_their_numbers(read):
    network = read()
    assert network.nodes == ("7", "Bern", "Zürich")
    assert network.costs.at(8).tolist() == [3.5, 1200, 5]
    assert (network.demand.tolist(), network.within_zones) == ([20.5, 1500], 3)


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_a_spreadsheets_file_reads_as_a_clean_one(read, save):
    assert read(links=save(LINKS)).digest == read(trips=save(TRIPS)).digest == read().digest


def test_the_demand_may_spell_nodes_in_another_case(read):
    assert read(trips=TRIPS.upper()).digest == read().digest


def test_the_order_of_the_demand_changes_nothing(read):
    # In floating point, the sum of these depends on their order.
    rows = ["Bern,7,0.1\n", "Bern,7,0.2\n", "Zürich,7,1\n", "Bern,7,0.3\n"]
    forwards, backwards = (
        read(trips="origin,destination,demand\n" + "".join(each)) for each in (rows, rows[::-1])
    )
    assert forwards.digest == backwards.digest
    assert forwards.demand == pytest.approx([0.6, 1])


def test_each_link_has_its_own_form_of_cost(read):
    links = "source,target,constant,slope,flow^2,Free flow (min),capacity,b,power\n"
    links += "Zürich,Bern,1,2,3\nBern,7,,,,10,5,0.5,3\n"
    assert read(links).costs.at(10).tolist() == [321, 50]


@pytest.mark.parametrize(
    ("links", "trips", "message"),
    [
        (TRIPS, LINKS, "links.csv, line 1: .*swapped"),
        (LINKS.replace("slope", "slope,Flow 21"), TRIPS, "line 1: flow21 is not one of flow2 to"),
        (LINKS.replace("slope", "slope,Slope"), TRIPS, "links.csv, line 1: slope is given twice"),
        (LINKS, LINKS, "trips.csv, line 1: .*swapped"),
        (LINKS, TRIPS + "7,Bern,1", "trips.csv, line 5: no route leads from '7' to 'Bern'"),
        (LINKS, TRIPS + "Berne,7,1", "line 5: unknown node 'Berne'; did you mean 'Bern'"),
        (LINKS, TRIPS + "Bern,7,-1", "line 5: demand is negative"),
        (LINKS, TRIPS + "\nBern,7,", "line 6: the demand is missing"),
        (LINKS, TRIPS + 'Bern,7,"1,500"', "line 5: demand 1,500 is ambiguous"),
        (LINKS, TRIPS + "Bern,7,1,5", "line 5: .*decimal comma"),
        (LINKS, TRIPS + '"Bern,7,1\nBern,7,2\n', "line 5: .*quote left open"),
        (LINKS, "origin;destination;demand\nBern;7;1.500", "line 2: demand 1.500 is ambiguous"),
        (LINKS + "7,Bern,1,-2", TRIPS, "links.csv, line 5: .*fall with load"),
        (LINKS + "7,Bern,1", TRIPS, "line 5: slope is missing"),
        (LINKS + "7,Bern,n/a,1", TRIPS, "line 5: constant is 'n/a'"),
        (LINKS + "7,Bern,1,1e300", TRIPS, "line 5: the cost overflows"),
        (LINKS + "7,BERN,1,1", TRIPS, "line 5: .*differ only in letter case"),
        (LINKS + "7,Bern.,1,1", TRIPS, "line 5: .*differ only in how they are typed"),
        (LINKS + "7,\x1b[32mBern,1,1", TRIPS, "line 5: .*control character"),
    ],
    ids=lambda value: "" if "\n" in value else value,
)
def test_a_fault_is_named_with_its_file_and_line(read, links, trips, message):
    with pytest.raises(InputError, match=message):
        read(links, trips)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_refused_with_the_remedy(read, encoding):
    with pytest.raises(InputError, match=r"links.csv, line \d: .*save it as UTF-8"):
        read(encoding=encoding)
