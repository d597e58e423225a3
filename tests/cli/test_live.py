import importlib.metadata
import os
import socket
import sys
import warnings

import pytest


@pytest.fixture(autouse=True)
def own_settings(monkeypatch):
    """The command sets up Solara for its whole process."""
    monkeypatch.setattr(os, "environ", os.environ.copy())
    with warnings.catch_warnings():
        yield


def test_a_missing_package_gets_the_install_command(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    done = command("live", "--no-browser")
    assert done.status == 2
    assert 'pip install ".[live]"' in done.err


def test_missing_assets_get_the_install_command(command, monkeypatch):
    def absent(name):
        raise importlib.metadata.PackageNotFoundError(name)

    monkeypatch.setattr(importlib.metadata, "distribution", absent)
    assert "this needs solara-assets" in command("live", "--no-browser").err


def test_a_port_in_use_is_a_message(command):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = command("live", "--no-browser", "--port", taken.getsockname()[1])
    assert done.status == 2
    assert "try another --port" in done.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["gird"], "did you mean 'grid'"), (["--agent", "gone.py"], "gone.py")],
)
def test_bad_input_is_refused_before_serving(command, arguments, message):
    done = command("live", "--no-browser", *arguments)
    assert done.status == 2
    assert message in done.err
