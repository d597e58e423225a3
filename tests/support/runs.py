"""Running the command in a real process, among agents' files."""

import contextlib
import os
import subprocess
import sys
import textwrap
import time

import psutil

import outbid

COUNTER = "def bid(view):\n    return view.theirs + 1 if view.theirs < 5 else None\n"
GAMBLER = """
import random
import numpy as np

def bid(view):
    draw = random.random() + np.random.rand() + view.rng.random()
    return view.theirs + 1 if draw < 1.7 else None
"""


def write(folder, **sources):
    """Write each source to NAME.py, and return the paths."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, source in sources.items():
        (folder / f"{name}.py").write_text(textwrap.dedent(source).lstrip("\n"))
    return [folder / f"{name}.py" for name in sources]


def start(folder, *arguments, **options):
    """Start `outbid` in a folder. All that it starts can be found by `processes(folder)`."""
    return subprocess.Popen(
        [sys.executable, "-m", "outbid", *map(str, arguments)],
        cwd=folder,
        env=os.environ | {"TEST_RUN": str(folder)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        **options,
    )


def processes(folder):
    found = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            ours = process.create_time() >= psutil.Process().create_time()
            # A worker is given few variables, but its command line has the folder in its path.
            if ours and str(folder) in (process.environ().get("TEST_RUN"), *process.cmdline()):
                found.append(process)
    return found


def wait_until(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def write_roads(folder, slope=1):
    """Two roads between two towns. Returns the settings of a game on them."""
    links = f"source,target,constant,slope\nA,B,10,0\nA,C,0,{slope}\nC,B,1,0\n"
    (folder / "links.csv").write_text(links)
    (folder / "demand.csv").write_text("origin,destination,demand\nA,B,12\n")
    return {"network": folder / "links.csv", "demand": folder / "demand.csv"}


def signing(folder):
    """An agent that leaves a file named after each process in which it plays."""

    def bid(view, top=3):
        (folder / str(os.getpid())).touch()
        return view.theirs + 1 if view.theirs < top else None

    return outbid.entrant(bid, name="signer")
