import subprocess
import sys
from pathlib import Path

TIMING = """
import subprocess, sys
from benchmarks.features import timing

with subprocess.Popen([sys.executable, "-c", "import sys; sys.stdin.read()"], stdin=-1):
    job = lambda: subprocess.Popen([sys.executable, "-c", "print('ended')"])
    timing.python_seconds(lambda scale: timing.Work(job), 1)
    print("timed", flush=True)
"""


def test_a_feature_waits_for_its_own_processes_and_for_no_others():
    command, root = [sys.executable, "-c", TIMING], Path(__file__).parents[1]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True, timeout=60, check=True)
    assert done.stdout.split() == ["ended", "timed"]
