import subprocess
import sys

import outbid
from outbid.scenarios import DollarAuction

NEVER = outbid.entrant("fixed", strategy="never", name="never")

SCRIPT = """
import outbid
from outbid.scenarios import DollarAuction

print("started")
OPENING = 3

def bid(view):
    return OPENING if view.theirs == 0 else None

never = outbid.entrant("fixed", strategy="never")
results = outbid.Tournament(DollarAuction(), [bid, never], rounds=10, repetitions=2).run(workers=2)
print(outbid.Leaderboard(results).table["score"].tolist())
"""


def test_functions_and_classes_play_and_a_faulty_one_is_disqualified():
    def bid(view):
        return view.theirs + 1 if view.theirs < 5 else None

    def broken(view):
        return 1 / 0

    class Switcher:
        def __init__(self, seat, second):
            self.arm, self.second = seat.names.index("allin"), seat.names.index(second)

        def choose(self):
            return self.arm

        def learn(self, feedback):
            if feedback.payoff < 0:
                self.arm = self.second

    entrants = [bid, broken, outbid.entrant(Switcher, second="oneill"), NEVER]
    results = outbid.Tournament(DollarAuction(), entrants, rounds=10, repetitions=2).run(workers=1)
    against_never = results.payoffs.query("opponent == 'never'").groupby("entrant")["payoff"]
    assert against_never.mean().to_dict() == {"bid": 19, "Switcher": (-30 + 9 * 8) / 10}
    assert results.faults[["entrant", "kind"]].to_numpy().tolist() == [["broken", "exception"]]
    assert outbid.Leaderboard(results).table["status"].tolist() == [*["ranked"] * 3, "disqualified"]


def test_a_script_needs_no_main_guard(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    output = subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path, text=True)
    assert output.splitlines() == ["started", "[17.0, 0.0]"]
