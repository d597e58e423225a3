import pandas as pd

from outbid.leaderboards.files import as_csv


def test_control_characters_are_spelt_out_and_other_text_is_kept():
    messages = ["red \x1b[31m\x9b", "=1\x07", "Zürich\u00a0Süd", None]
    lines = as_csv(pd.DataFrame({"n": range(4), "message": messages})).splitlines()
    assert lines[1:] == [r"0,red \x1b[31m\x9b", r"1,'=1\x07", "2,Zürich\u00a0Süd", "3,"]
