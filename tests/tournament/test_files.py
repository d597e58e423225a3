import pytest

import outbid
from outbid.tournament import presets

CLEAN = """rounds = 1000
self_play = true
[auction]
stake = 10
[[entrants]]
agent = "elp"
tuning = "paper"
[[entrants]]
agent = "oneill"
"""


@pytest.mark.parametrize(
    "typed",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("1000", "1e3"),
        CLEAN.replace("1000", '"1000"'),
        CLEAN.replace("self_play", "Self-Play"),
        CLEAN.replace("[auction]\nstake", "[Auction]\nStake"),
        CLEAN.replace('agent = "elp"', 'Agent = " ELP "'),
    ],
)
def test_a_file_as_people_type_it_reads_as_the_clean_one(tmp_path, typed):
    (tmp_path / "mine.toml").write_bytes(typed.encode())
    tournament = outbid.load(tmp_path / "mine.toml")
    assert (tournament.options.rounds, tournament.options.self_play) == (1000, True)
    assert tournament.scenario.stake == 10
    assert tournament.entrants == [outbid.entrant("elp", tuning="paper"), outbid.entrant("oneill")]


def test_isolation_may_be_asked_for_in_any_letter_case(tmp_path):
    (tmp_path / "mine.py").write_text("def bid(view, **settings): ...")
    (tmp_path / "mine.toml").write_text(CLEAN.replace('"oneill"', '"mine.py"\nIsolated = true'))
    mine = outbid.load(tmp_path / "mine.toml").entrants[1]
    assert (mine.isolated, mine.settings) == (True, {})


def test_an_agents_path_is_relative_to_the_file(tmp_path):
    (tmp_path / "mine.py").write_text("def bid(view): ...")
    (tmp_path / "mine.toml").write_text(CLEAN.replace("oneill", "mine.py"))
    assert [each.name for each in outbid.load(tmp_path / "mine.toml").entrants] == ["elp", "mine"]


@pytest.mark.parametrize("preset", ["dollar-auction", "bandits", "malicious-duel"])
def test_a_preset_ranks_all_its_entrants(preset):
    results = outbid.load(preset, rounds=10, repetitions=2).run(workers=1)
    ranked = outbid.Leaderboard(results).table.dropna()
    assert len(ranked) == presets()[preset].read_text().count("[[entrants]]")


def test_an_agent_may_have_a_setting_named_as_an_option_for_servers(tmp_path):
    (tmp_path / "mine.py").write_text("def bid(view, concurrency):\n    return concurrency\n")
    (tmp_path / "t.toml").write_text(
        '[auction]\n[[entrants]]\nagent = "mine.py"\nconcurrency = 4\n'
    )
    assert outbid.load(tmp_path / "t.toml", "oneill").entrants[0].settings == {"concurrency": 4}
