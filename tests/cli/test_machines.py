"""The command under the limits and habits of other people's machines."""

import errno
import importlib.metadata
import sys
from pathlib import Path

import pytest

import outbid
from outbid.core import machine
from outbid.leaderboards.report import vega
from outbid.scenarios import Congestion, DollarAuction
from outbid.tournament.memory import workers_that_fit
from support.runs import COUNTER, start, write

SHORT = "--rounds=20", "--repetitions=2"
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="a limit that Linux has")


def test_the_version_is_printed(command):
    assert command("--version").out == f"outbid {importlib.metadata.version('outbid')}\n"


@pytest.mark.parametrize("arguments", [("run", *SHORT), ("list",), ("solve", "braess")])
def test_redirected_output_is_utf_8_under_any_code_page(tmp_path, monkeypatch, arguments):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    process = start(tmp_path, *arguments, encoding="utf-8")
    shown = process.communicate()[0]
    assert shown.encode("cp1252", "ignore").decode("cp1252") != shown
    assert process.returncode == 0


@on_linux
def test_limited_address_space_costs_only_the_pictures(tmp_path):
    import resource

    def limited(*arguments):
        limit = lambda: resource.setrlimit(resource.RLIMIT_AS, (4_096_000_000,) * 2)  # noqa: E731
        process = start(tmp_path, *arguments, preexec_fn=limit)
        return *process.communicate(), process.returncode

    assert limited("run", *SHORT, "--out=out")[2] == 0
    assert vega.vega_script() in (tmp_path / "out/report.html").read_text("utf-8")
    shown, said, status = limited("report", "out", "--charts=png")
    assert ("threshold-elp" in shown, status) == (True, 1)
    assert said.startswith("Error: can't draw charts as pictures")


def test_a_damaged_copy_of_vega_is_bundled_again(tmp_path, monkeypatch):
    (cut := tmp_path / "vega.js.gz").write_bytes(vega.INSTALLED.read_bytes()[:100_000])
    monkeypatch.setattr(vega, "INSTALLED", cut)
    assert len(vega.vega_script.__wrapped__()) == pytest.approx(len(vega.vega_script()), rel=0.2)


@on_linux
def test_a_long_temporary_folder_does_not_stop_submissions(tmp_path, monkeypatch):
    (folder := tmp_path / ("t" * 150)).mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    write(tmp_path / "class", ann=COUNTER)
    assert "ann" in start(tmp_path, "run", *SHORT, "--submissions=class").communicate()[0]
    assert list(folder.iterdir()) == []


@pytest.mark.parametrize("failing", ["open", "replace"])
def test_a_write_that_fails_leaves_the_last_run_s_files(command, monkeypatch, failing):
    def files():
        found = Path("out").iterdir()
        return {f.name: f.read_bytes() for f in found if f.name not in ("results.sqlite", ".lock")}

    def in_use(path, *arguments):
        drafts = len(list(path.parent.glob(".????????????????*")))
        if path.name == "learning.csv" or (failing == "open" and drafts > 5):
            raise PermissionError(errno.EACCES, "Permission denied")
        return real(path, *arguments)

    command("run", *SHORT, "--out=out")
    before, real = files(), getattr(Path, failing)
    with monkeypatch.context() as patch:
        patch.setattr(
            Path, failing, lambda path, *a, **k: real(path, *a, **k) if k else in_use(path, *a)
        )
        result = command("run", *SHORT, "--out=out", "--seed=2")
    assert (result.status, "threshold-elp" in result.out, files()) == (1, True, before)
    assert "so no file was replaced: Permission denied; close it" in result.err


@pytest.mark.parametrize("path", [r"C:\Users\ann\agent.py", r"agents\new.py"])
def test_a_windows_path_gets_a_hint(command, path):
    Path("t.toml").write_text(f'[auction]\n[[entrants]]\nagent = "{path}"\n')
    result = command("run", "t.toml")
    assert result.status == 2
    assert path.replace("\\", "/") in result.err


@pytest.mark.parametrize(
    ("line", "file"),
    [("0::/job/step", "job/memory.max"), ("4:memory:/pod", "memory/memory.limit_in_bytes")],
)
def test_a_memory_quota_limits_the_workers_and_the_matches(tmp_path, monkeypatch, line, file):
    (tmp_path / "cgroup").write_text(f"{line}\n")
    (tmp_path / file).parent.mkdir()
    (tmp_path / file).write_text("1000000000\n")
    (tmp_path / "memory.max").write_text("max\n")
    monkeypatch.setattr(machine, "_GROUPS", tmp_path)
    monkeypatch.setattr(machine, "_MEMBERSHIP", tmp_path / "cgroup")
    assert workers_that_fit(outbid.load("dollar-auction").plan) == 3
    crowd = Congestion(network="braess", drivers=10_000_000)
    with pytest.raises(outbid.InputError, match=r"about \d\.\d GB .* allows 0\.8; lower drivers"):
        outbid.Tournament(crowd, ["elp", "random"]).run()
    with pytest.raises(outbid.InputError, match=r"about 14\.0 GB .*; lower rounds"):
        outbid.Tournament(DollarAuction(), [*write(tmp_path, a=COUNTER), "elp"], rounds=10**9).run()


def test_an_agent_is_not_blamed_for_the_memory_that_its_match_needs(tmp_path):
    entrants = [*write(tmp_path, mine=COUNTER), "elp"]
    with pytest.raises(outbid.InputError, match="raise memory_limit from 300 MB"):
        outbid.Tournament(DollarAuction(), entrants, rounds=3 * 10**7, memory_limit=300).run()
