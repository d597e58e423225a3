"""Settings for every test."""

import gc
import os
import shutil
import signal
import sys

import hypothesis
import pytest

from outbid.tournament.workers.launchers import new_launcher
from support.shared_server import SharingLauncher

# A first example may have to compile, so none has a deadline.
hypothesis.settings.register_profile(
    "outbid",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[hypothesis.HealthCheck.too_slow],
)
hypothesis.settings.load_profile("outbid")

# As in the command. The compiler makes many objects, and collecting them often slows it down.
gc.set_threshold(100_000)

# A shell starts background jobs with SIGINT ignored, which the runs that tests stop would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright  # The core tests run without it.

    found = map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])
    if not (path := next(filter(None, found), None)):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("no Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="session")
def _server():
    with new_launcher() as server:
        server.start().close()  # Now, before a test changes the path that the server is given.
        yield server, list(sys.path)


@pytest.fixture
def shared_server(_server, monkeypatch):
    """For tests whose subject is not how a run's processes start and end."""
    server, path = _server

    def launcher():
        return SharingLauncher(server) if sys.path == path else new_launcher()

    for module in ("tournament.workers.local_workers", "checking.checker"):
        monkeypatch.setattr(f"outbid.{module}.new_launcher", launcher)
