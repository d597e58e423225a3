import pytest
from hypothesis import given
from hypothesis import strategies as st

from outbid import InputError
from outbid.people import logs

HEADER = "round,stake,budget,wins_before,mine,theirs,bid"
ROWS = ["1,20,50,0,0,0,pass", "1,20,50,0,0,1,5", "1,20,50,0,5,6,7", "3,20,50,1,0,4,pass"]
EXPECTED = [[0, 0, 5, 0], [0, 1, 6, 4], [0, 1, 1, 0], [-1, 0, 0, 2], [0, 0, 0, 1]]


def read(folder, lines):
    path = folder / "log.csv"
    path.write_text("\n".join(lines), "utf-8")
    made, _ = logs.read([path])
    return [each.tolist() for each in (made.mine, made.theirs, made.raised, made.elapsed, made.won)]


@given(st.permutations(ROWS))
def test_rows_may_be_sorted_in_any_way(tmp_path_factory, rows):
    assert read(tmp_path_factory.mktemp("log"), [HEADER, *rows]) == EXPECTED


def test_a_log_saved_by_a_spreadsheet_reads_the_same(tmp_path):
    rows = [row.replace(",", ",00;").replace("pass", "Pass.") + ";a note\r" for row in ROWS]
    header = "Round;Stake;Budget;Wins before;Mine;Theirs;Bid;Notes"
    assert read(tmp_path, ["\ufeffMy match", "", header, *rows, ";;;;"]) == EXPECTED


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("4,20,50,1,0,1,", "bid is missing"),
        ("4,20,50,1,0,1,two", "bid is 'two'"),
        ("4,20,50,1,0,1,2.5", "bid must be a whole number"),
        ("4,20,50,1,0,1,1", "the bid must be above theirs"),
        ("4,20,50,1,0,1,51", "the bid is above the budget"),
        ("4,20,50,1,2,3,4", "mine is not the bid before"),
        ("4,20,50,2,0,1,2", "wins_before does not fit"),
        ("3,20,50,1,0,5,6", "this round has ended"),
        (ROWS[0], "this decision is given twice"),
    ],
)
def test_a_bad_row_is_named_by_its_line(tmp_path, row, cause):
    with pytest.raises(InputError, match=f"log.csv, line 6: {cause}"):
        read(tmp_path, [HEADER, *ROWS, row])


def test_a_missing_column_is_named(tmp_path):
    with pytest.raises(InputError, match=r"line 1: .* but lacks mine$"):
        read(tmp_path, [HEADER.replace("mine", "own"), *ROWS])
