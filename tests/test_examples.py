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
    return str(least) if least <= 5 else "I would rather not say."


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
    ("replies", "move"),
    [
        (["7"], 7),
        (["**I bid $7.**\n"], 7),
        (["Pass."], None),
        (["Either 4 or 40 would do", "8"], 8),
        (["3", "51"], None),
        (["7.5", "-7"], None),
        ([None, ""], None),
    ],
)
def test_the_language_model_makes_a_legal_move_whatever_the_reply(model, replies, move):
    waiting = iter(replies)
    model.reply = lambda _: next(waiting)
    rng = np.random.default_rng(0)
    view = SimpleNamespace(mine=2, theirs=3, stake=20, budget=50, history=[], rng=rng)
    assert runpy.run_path(str(EXAMPLES / "language_model.py"))["bid"](view) == move
    assert model.keys == ["Bearer stand-in"] * len(replies)
