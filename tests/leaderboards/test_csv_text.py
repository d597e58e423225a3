import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from outbid.leaderboards.files import as_csv


def test_control_characters_are_spelt_out_and_other_text_is_kept():
    messages = ["red \x1b[31m\x9b", "=1\x07", "Zürich\u00a0Süd", None]
    lines = as_csv(pd.DataFrame({"n": range(4), "message": messages})).splitlines()
    assert lines[1:] == [r"0,red \x1b[31m\x9b", r"1,'=1\x07", "2,Zürich\u00a0Süd", "3,"]


def test_a_heading_is_text_too_and_a_negative_number_is_not():
    assert as_csv(pd.DataFrame({"=a,b": [-1], "x": [-0.5]})) == '"\'=a,b",x\n-1,-0.5\n'


@given(
    st.lists(
        st.tuples(
            st.none() | st.text('a,"\n é'),
            st.floats(),
            st.none() | st.integers(-9, 9),
            st.booleans(),
            st.sampled_from([1, True, 1.0, "1", None]),
        )
    )
)
def test_harmless_tables_are_written_as_pandas_writes_them(rows):
    table = pd.DataFrame(rows, columns=list("abcde"), dtype=object)
    table = table.astype({"a": "string", "b": float, "c": "Int64", "d": bool})
    assert as_csv(table) == table.to_csv(index=False, float_format="%.12g", lineterminator="\n")
