from pathlib import Path

import pandas as pd
import pytest

from outbid.experiments import EXPERIMENTS

HEADER = "experiment,claim,expected,measured,holds"


def claims():
    return pd.read_csv("out/claims.csv", dtype=str)


def test_every_experiment_writes_its_figure_data_and_claims(command):
    result = command("reproduce", "--quick", "--out", "out")
    table = claims()
    assert result.status == 0
    assert ",".join(table) == HEADER
    assert list(table["experiment"].unique()) == list(EXPERIMENTS)
    assert set(table["holds"]) == {"true", "false", "vacuous"}
    assert all(claim in result.out for claim in table["claim"])
    for name in EXPERIMENTS:
        assert name in result.err
        assert len(pd.read_csv(f"out/{name}.csv")) > 1
        assert Path(f"out/{name}.svg").read_text("utf-8").startswith("<svg")


def test_an_experiment_replaces_its_own_rows_and_keeps_the_others(command):
    command("reproduce", "threshold", "oneill", "--quick", "--out", "out")
    before, path = claims(), Path("out/claims.csv")
    # As a spreadsheet saves it.
    path.write_text(path.read_text("utf-8").replace(",true", ",TRUE"), "utf-8-sig", newline="\r\n")
    command("reproduce", "ONeill", "oneill", "--quick", "--out", "out")
    assert claims().equals(before)


def test_an_unknown_name_gets_the_nearest_before_anything_runs(command):
    result = command("reproduce", "oneill", "treshold", "--out", "out")
    assert result.status == 2
    assert "did you mean 'threshold'?" in result.err
    assert not Path("out").exists()


@pytest.mark.parametrize("content", [b"", b"policy,sum\n1,2\n", b"\xff\xfe\x00", b'a\n"b'])
def test_a_claims_file_of_another_kind_is_left_alone(command, content):
    Path("claims.csv").write_bytes(content)
    result = command("reproduce", "oneill", "--quick", "--out", ".")
    assert result.status == 2
    assert "claims.csv" in result.err
    assert Path("claims.csv").read_bytes() == content


def test_a_file_in_place_of_the_folder_is_refused(command):
    Path("out").touch()
    result = command("reproduce", "--out", "out")
    assert result.status == 2
    assert "can't write" in result.err
