import os
import subprocess
import sys

import pytest

# Not pydantic: Typer itself imports that.
HEAVY = {"mesa", "numba", "numpy", "pandas", "scipy"}


def outbid(*arguments, cwd=None, **variables):
    command = [sys.executable, "-X", "importtime", "-m", "outbid", *arguments]
    done = subprocess.run(
        command, cwd=cwd, env=os.environ | variables, capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & HEAVY
    return done.stdout


def test_help_imports_nothing_heavy():
    assert "Play a tournament" in outbid("--help")
    assert "--submissions" in outbid("run", "--help")


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("outbid repl", ["replay"]),
        ("outbid run --work", ["--workers"]),
        ("outbid run b", ["bandits", "big.toml", "braess", "braess-closed"]),
    ],
)
def test_the_shell_completes_commands_options_presets_and_files(line, offered, tmp_path):
    (tmp_path / "big.toml").touch()
    words = {"COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
    assert outbid(cwd=tmp_path, _OUTBID_COMPLETE="complete_bash", **words).split() == offered
