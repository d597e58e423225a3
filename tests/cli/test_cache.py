"""Each process here starts afresh, as the command does."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from outbid.core.cache import cache_folder
from outbid.scenarios.compiled.jit import compiled_folder

COUNTING = """
import sys
from numba.core import event
from outbid.cli import main

sys.argv[:1] = ["outbid", "run", "--rounds", "20", "--repetitions", "1", "--workers", "1"]
with event.install_recorder("numba:run_pass") as passes:
    try:
        main()
    finally:
        print(len(passes.buffer))
"""


def run(folder, cache, *arguments):
    """The leaderboard, and how many steps the compiler took."""
    command = [sys.executable, "-c", COUNTING, *arguments]
    environment = os.environ | {"OUTBID_CACHE": str(cache)}
    *board, steps = subprocess.check_output(command, cwd=folder, env=environment).splitlines()
    return board, int(steps)


def test_a_process_compiles_only_what_the_cache_lacks_or_has_damaged(tmp_path):
    board, _ = run(tmp_path, cache_folder(), "--out", "a")
    kept = tmp_path / "cache" / compiled_folder().name
    shutil.copytree(compiled_folder(), kept, ignore=shutil.ignore_patterns(".*"))
    files = sorted(filter(Path.is_file, kept.iterdir()), key=lambda each: each.stat().st_size)
    for file in files[: len(files) // 2]:  # The larger ones would take long to compile again.
        data = file.read_bytes()
        file.write_bytes(data[:-200] + bytes(100) + data[-100:])
    healed = run(tmp_path, tmp_path / "cache", "--out", "b")
    assert (healed[0], healed[1] > 0) == (board, True)
    assert run(tmp_path, tmp_path / "cache", "--out", "c") == (board, 0)


def test_a_cache_that_cannot_be_written_does_not_stop_a_run(tmp_path):
    (tmp_path / "file").touch()
    (tmp_path / "a.toml").write_text('self_play = true\n[auction]\n[[entrants]]\nagent = "oneill"')
    board, _ = run(tmp_path, tmp_path / "file" / "cache", "a.toml")
    assert any(b"oneill" in line and b"4.000" in line for line in board)
