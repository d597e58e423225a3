"""Who is entered from a folder or a .zip, with which file, or why not."""

import io
import zipfile

import hypothesis
import hypothesis.strategies as st
import pandas as pd
import pytest

import outbid
from outbid.agents.plugins import submissions
from support.runs import start

pytestmark = pytest.mark.usefixtures("shared_server")

GOOD, BROKEN = "def bid(view):\n    return view.budget\n", "def bid(view)\n    return 1\n"
LEARNER = "class Q:\n    def choose(self): pass\n    def learn(self, feedback): pass\n"


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for path, text in files.items():
            archive.writestr(path, text)
    return data.getvalue()


def lay_out(folder, files):
    for path, data in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(data if isinstance(data, bytes) else data.encode())
    return folder


def entered(path):
    return {each.name: each.source.problem or each.source.name for each in outbid.submissions(path)}


@pytest.fixture(params=["folder", "zip", "zip of the folder"])
def hand_in(request, tmp_path):
    def hand_in(files):
        if request.param == "folder":
            return lay_out(tmp_path, files)
        within = "Week 1/" * (request.param != "zip")
        junk = {f"__MACOSX/{within}._{name}": "" for name in ("a.py", "b")}
        (tmp_path / "a.zip").write_bytes(zipped({within + k: v for k, v in files.items()} | junk))
        return tmp_path / "a.zip"

    return hand_in


STUDENTS = {
    "assigned": ("bot.py", {"bot.py": "bid = print", "examples/sample.py": GOOD}),
    "deep": ("src/bot/agent.py", {"src/bot/agent.py": GOOD, "examples/sample.py": GOOD}),
    "typo": ("bot.py", {"bot.py": BROKEN, "examples/sample.py": GOOD}),
    "misnamed": ("bot.py", {"bot.py": "def Bid(view): pass", "opponent.py": GOOD}),
    "jupyter": ("bot.py", {"bot.py": BROKEN, ".ipynb_checkpoints/bot-checkpoint.py": GOOD}),
    "named": ("hw/Agent.PY", {"hw/Agent.PY": GOOD, "hw/other.py": GOOD}),
    "own name": ("own name.py", {"own name.py": GOOD, "other.py": GOOD}),
    "trainer": ("bot.py", {"bot.py": GOOD, "train.py": "from bot import bid"}),
    "parts": ("main.py", {"main.py": "from agent import Q\n" + GOOD, "agent.py": "class Q: pass"}),
    "learner": ("bot.py", {"bot.py": "import q\n" + GOOD, "q.py": LEARNER}),
    "starter": ("starter.py", {"starter.py": "import tools\n" + GOOD, "tools.py": ""}),
    "environment": ("bot.py", {"bot.py": GOOD, "env/pyvenv.cfg": "", "env/lib/agent.py": GOOD}),
    "packed": ("hw/bot.py", {"work.zip": zipped({"hw/bot.py": GOOD})}),
    "in its environment": ("agent.py", {"agent.py": GOOD, "pyvenv.cfg": "", "lib/bot.py": GOOD}),
    "ran it": ("agent.py", {"agent.py": GOOD, "results.sqlite": ""}),
    "zip beside": (
        "final/agent.py",
        {"final.zip": zipped({"agent.py": GOOD}), "sample_agent.py": GOOD},
    ),
    "in the starter": ("starter-code/agent.py", {"starter-code/agent.py": GOOD, "plot.py": ""}),
    "wide": ("bot.py", {"bot.py": GOOD.encode("utf-16"), "random_bot.py": GOOD}),
    "mimic": ("several agents (copy_cat.py, shy.py)", {"copy_cat.py": GOOD, "shy.py": GOOD}),
    "text": ("agent.py.txt can't be run", {"agent.py.txt": GOOD, "sample_agent.py": GOOD}),
    "unnamed": ("sample.py may be a sample", {"bot.py": "def play(v): pass", "sample.py": GOOD}),
    "litter": ("not entered: it is empty", {".DS_Store": ""}),
    "two": ("several agents (a.py, b.py)", {"a.py": GOOD, "b.py": BROKEN}),
    "notebook": ("hw.ipynb can't be run", {"hw.ipynb": "{}", "sample.py": GOOD}),
    "none": ("none of its files defines an agent (a.py, b.py)", {"a.py": "", "b.py": ""}),
    "essay": ("no visible .py file, only essay.pdf", {"essay.pdf": ""}),
    "damaged": ("work.zip: it is neither", {"work.zip": "not a zip"}),
    "escaping": ("leads out of the .zip", {"work.zip": zipped({"../agent.py": GOOD})}),
}


def test_each_student_is_entered_with_the_right_file_or_told_why_not(hand_in):
    files = {f"{name}/{k}": v for name, (_, own) in STUDENTS.items() for k, v in own.items()}
    found = entered(hand_in(files))
    assert found.keys() == STUDENTS.keys()
    for name, (expected, _) in STUDENTS.items():
        assert found[name] == expected or (" " in expected and expected in found[name]), name


def test_what_lies_at_the_top_is_an_entrant_a_helper_or_left_out(hand_in):
    files = {
        "ada.py": "import shared, _tools\n" + GOOD,
        "ada.pdf": "",
        "shared.py": "",
        "_tools.py": "",
    }
    files |= {"_draft.py": GOOD, ".hidden.py": GOOD, "Thumbs.db": "", "t.toml": "", "elp.py": GOOD}
    files |= {
        "bo.zip": zipped({"bot.py": GOOD}),
        "cy.ipynb": "",
        "di.py": "",
        "out/results.sqlite": "",
    }
    entrants = outbid.submissions(hand_in(files), frozenset({"elp"}))
    assert [each.name for each in entrants] == ["ada", "bo", "cy", "di", "elp.py"]
    assert set(entrants[0].source.files) == {"ada.py", "ada.pdf", "shared.py", "_tools.py"}


def test_a_student_can_t_gain_a_file_by_naming_it_or_linking_to_it(tmp_path):
    thief = "import bo, _solution\nopen('marks.csv'), open('cy')\n" + GOOD
    files = {"ann/agent.py": thief, "bo.py": BROKEN, "_solution.py": GOOD, "marks.csv": ""}
    folder = lay_out(tmp_path / "class", files | {"cy/hw.ipynb": "", "../secret.txt": ""})
    (folder / "ann/secret.txt").symlink_to(tmp_path / "secret.txt")
    (folder / "ann/home").symlink_to(tmp_path)
    assert list(outbid.submissions(folder)[0].source.files) == [
        "submission/agent.py",
        "submission/.empty",
    ]


def test_canvas_gives_one_entrant_for_each_student_with_the_latest_files(hand_in):
    files = {
        "aone_101_9001_agent.py": BROKEN,
        "aone_LATE_101_10002_agent-1.py": GOOD,
        "btwo_102_9002_my_bot.py": "import helper\n" + GOOD,
        "btwo_102_9003_helper-2.py": "",
        "cthree_103_9004_hw.zip": zipped({"hw/agent.py": GOOD}),
        "dfour_104_text.html": "",
        "twin_105_9005_agent.py": GOOD,
        "twin_106_9006_agent.py": GOOD,
    }
    path = hand_in(files)
    assert entered(path) == {
        "aone": "agent.py",
        "btwo": "my_bot.py",
        "cthree": "hw/agent.py",
        "dfour": "not entered: it has no visible .py file, only text.html",
        "twin 105": "agent.py",
        "twin 106": "agent.py",
    }
    aone, btwo, *_ = (each.source.files for each in outbid.submissions(path))
    assert aone == {"submission/agent.py": GOOD.encode()}
    assert "submission/helper.py" in btwo


def test_moodle_s_names_stay_the_same_when_its_numbers_change(hand_in):
    files = {
        "Student One_81_assignsubmission_file_/agent.py": GOOD,
        "Student One_81_assignsubmission_onlinetext_/onlinetext.html": "",
        "Student Two_82_assignsubmission_file/src/bot.py": GOOD,
        "Student Thre\N{COMBINING ACUTE ACCENT}e_83_assignsubmission_file_my_bot.py": GOOD,
    }
    assert entered(hand_in(files)) == {
        "Student One": "agent.py",
        "Student Thr\N{LATIN SMALL LETTER E WITH ACUTE}e": "my_bot.py",
        "Student Two": "src/bot.py",
    }


def test_gradescope_s_submissions_are_named_from_its_metadata(hand_in):
    def record(number, day, *names):
        people = "".join(f"  - :name: {name}\n    :sid: '{name[-1]}'\n" for name in names)
        time = f"2027-01-0{day} 10:00:00.000000000 Z"
        facts = f"  :submitters:\n{people}  :created_at: {time}\n  :x: !ruby/a b\n"
        return f"submission_{number}:\n{facts}"

    records = (
        record(9, 3, "Student A"),
        record(10, 2, "Student A"),
        record(11, 1, "Student C", "Student B"),
    )
    files = {
        "submission_9/new.py": GOOD,
        "submission_10/old.py": GOOD,
        "submission_11/bot.py": GOOD,
    }
    files["submission_metadata.yml"] = "---\n" + "".join(records) + record(12, 1, "Student D")
    assert entered(hand_in({f"assignment_5_export/{k}": v for k, v in files.items()})) == {
        "Student A": "new.py",
        "Student B & Student C": "bot.py",
        "Student D": "not entered: it is empty",
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "can't read it"),
        (b"text", "neither a folder nor a whole .zip"),
        (zipped({}), "there are none"),
        (zipped({"ann.py": GOOD})[:-9], "neither a folder nor a whole .zip"),
        (zipped({"/etc/ann.py": GOOD}), "leads out"),
        (zipped({"a\\..\\..\\ann.py": GOOD}), "leads out"),
        (zipped({"a/" * 40 + "ann.py": GOOD}), "too long"),
    ],
)
def test_a_bad_zip_gets_one_message(tmp_path, content, message):
    if content:
        (tmp_path / "week.zip").write_bytes(content)
    with pytest.raises(outbid.InputError, match=f"week.zip: .*{message}"):
        outbid.submissions(tmp_path / "week.zip")


def test_size_is_limited_for_each_student_and_for_the_class(hand_in, monkeypatch):
    monkeypatch.setattr(submissions, "MOST_BYTES_EACH", 1_000_000)
    path = hand_in({"ann/agent.py": GOOD, "ann/weights": bytes(3_000_000), "bo.py": GOOD})
    assert entered(path) == {"ann": "not entered: it has 3 MB, and the limit is 1", "bo": "bo.py"}
    monkeypatch.setattr(submissions, "MOST_BYTES", 10)
    with pytest.raises(outbid.InputError, match="GB in all"):
        entered(path)


PARTS = st.sampled_from(
    ["agent.py", "a.py", "A.PY", "b", "b.zip", "test", ".x", "_y", "c_1_2_d.py", "é"]
)


@hypothesis.given(
    st.dictionaries(
        st.lists(PARTS, min_size=1, max_size=3).map("/".join),
        st.sampled_from([GOOD, BROKEN, LEARNER, "", "import a, b", "from . import a", "\0"]),
    )
)
def test_any_zip_gives_entrants_of_different_names_or_one_message(tmp_path_factory, files):
    path = lay_out(tmp_path_factory.mktemp("zip"), {"a.zip": zipped(files | {"last.py": GOOD})})
    names = [each.name for each in outbid.submissions(path / "a.zip")]
    assert "last" in names
    assert len(names) == len(set(names))


def test_everything_handed_in_is_in_every_output_and_fails_the_check(tmp_path):
    lay_out(
        tmp_path / "class",
        {"ann/src/bot.py": GOOD, "bo/a.py": GOOD, "bo/b.py": GOOD, "cy.ipynb": ""},
    )
    (tmp_path / "class/di").mkdir()
    options = "--submissions=class", "--rounds=5", "--repetitions=1", "--out=out"
    run, check = (
        start(tmp_path, "run", "malicious-duel", *options),
        start(tmp_path, "check", "class"),
    )
    shown, _ = check.communicate()
    assert (check.returncode, run.communicate() and run.returncode) == (1, 0)
    assert "ann: ok (src/bot.py; " in shown
    assert "1 of 4 agents passed" in shown
    board = pd.read_csv(tmp_path / "out/leaderboard.csv", index_col="entrant")
    assert board.query("status == 'disqualified'").index.tolist() == ["bo", "cy", "di"]
    for file in ("faults.csv", "private/bo.html"):
        assert "several agents (a.py, b.py)" in (tmp_path / "out" / file).read_text()


def test_a_file_and_a_folder_of_one_name_each_play_their_own_code(tmp_path):
    quiet = "def bid(view):\n    return None\n"
    files = {"ada.py": GOOD, "ada/agent.py": quiet, "bo.py": GOOD, "bo/report.pdf": ""}
    entrants = outbid.submissions(lay_out(tmp_path, files))
    played = outbid.Tournament(outbid.scenarios.DollarAuction(), entrants).current_plan().roster
    assert {name: each.source.digest for name, each in played.items()} == {
        each.name: each.source.digest for each in entrants
    }
    assert sum(not each.source.problem for each in played.values()) == 3
