import http.server
import json
import re
import runpy
import shutil
import threading
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import outbid

pytestmark = pytest.mark.usefixtures("shared_server")

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture
def model(monkeypatch):
    """A stand-in for a language model's server, which answers with `model.reply(question)`."""
    model = SimpleNamespace(reply=None, keys=[])

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            model.keys.append(self.headers["Authorization"])
            message = {"content": model.reply(request["messages"][-1]["content"])}
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": message}]}).encode())

        def log_message(self, *_):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("LLM_URL", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("LLM_KEY", "stand-in")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield model
        server.shutdown()


def raises_to_five(question):
    least = int(re.search(r"number from (\d+)", question)[1])
    return str(least) if least <= 5 else "PASS"


def test_every_example_agent_passes_the_check(model, tmp_path):
    model.reply = raises_to_five
    folder = shutil.copytree(EXAMPLES, tmp_path / "all", ignore=shutil.ignore_patterns("t*", "*nb"))
    findings = outbid.check(folder, trust_submissions=True)
    findings.assert_ok()
    assert set(findings.played) == {file.stem for file in EXAMPLES.glob("*.py")}
    assert "passive" not in {each.kind for each in findings}


@pytest.mark.parametrize("file", sorted(EXAMPLES.glob("*.toml")), ids=lambda file: file.stem)
def test_every_example_tournament_ranks_all_its_entrants(model, file):
    model.reply = raises_to_five
    tournament = outbid.load(file, rounds=10, repetitions=1)
    results = tournament.run(workers=1)
    assert set(results.payoffs.entrant) == {each.name for each in tournament.entrants}
    assert bool(model.keys) == (file.stem == "language_model")


@pytest.mark.parametrize(
    ("reply", "move"),
    [
        ("7", 7),
        ("**I bid $7.**\n", 7),
        ("Pass.", None),
        ("7.5", "7.5"),
        ("4 or 40", "4 or 40"),
        (None, ""),
    ],
)
def test_the_language_model_reads_a_move_and_hands_back_junk(model, reply, move):
    model.reply, notes = lambda _: reply, []
    view = SimpleNamespace(theirs=3, stake=20, budget=50, history=[], bids=[], player=0)
    view.rng, view.note = np.random.default_rng(0), notes.append
    assert runpy.run_path(str(EXAMPLES / "language_model.py"))["bid"](view) == move
    assert notes == [reply or ""]
    assert model.keys == ["Bearer stand-in"]
