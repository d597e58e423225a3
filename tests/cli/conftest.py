import sys
from types import SimpleNamespace

import pytest

from outbid.cli import main


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs `outbid` in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["outbid", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        return SimpleNamespace(status=stop.value.code or 0, out=out, err=err)

    return run
