import os
import subprocess
import sys

import outbid
from support.runs import start, write

THINKER = """
import time
def bid(view):
    start = time.process_time()
    while not view.mine and time.process_time() - start < 0.3:
        pass
"""
SPINNING_THREADS = """
import hashlib, threading
def spin():
    while True:
        hashlib.sha256(bytes(100_000)).digest()
def bid(view):
    for _ in range(3):
        threading.Thread(target=spin).start()
    threading.Event().wait()
"""


def test_waiting_for_a_core_is_not_the_agent_s_time_but_sleeping_and_spinning_are(tmp_path):
    def on_one_core():
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})

    write(tmp_path, trusted=THINKER)
    sleeper = "import time\nbid = lambda view: time.sleep(99)"
    write(tmp_path / "class", thinker=THINKER, sleeper=sleeper, spinner=SPINNING_THREADS)
    (tmp_path / "t.toml").write_text("rounds = 1\nrepetitions = 2\nmove_timeout = 0.6\n[auction]")
    options = "--submissions=class", "--agent=trusted.py", "--workers=5", "--out=out"
    busy = [sys.executable, "-IS", "-c", "while True: pass"]
    with subprocess.Popen(busy, preexec_fn=on_one_core) as other:
        try:
            start(tmp_path, "run", "t.toml", *options, preexec_fn=on_one_core).communicate()
        finally:
            other.kill()
    results = outbid.Results(tmp_path / "out")
    assert results.faults[["entrant", "kind"]].to_numpy().tolist() == [
        ["sleeper", "timeout"],
        ["spinner", "timeout"],
    ]
    assert results.line_ups == [("thinker", "trusted")]
