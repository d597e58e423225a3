"""`outbid live` in headless Chromium. A test also fails on any request for another server."""

import base64
import contextlib
import re
import signal
import subprocess
import sys

import psutil
from playwright.sync_api import expect

expect.set_options(timeout=60_000)


@contextlib.contextmanager
def dashboard(browser, *arguments):
    command = [sys.executable, "-m", "outbid", "live", "--port", "0", "--no-browser", *arguments]
    complaints = []
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            greeting = server.stderr.readline()
            found = re.match(r"The dashboard is at (\S+)", greeting)
            assert found, greeting
            sockets = psutil.Process(server.pid).net_connections()
            assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}
            with browser.new_page(viewport={"width": 1400, "height": 1100}) as tab:
                tab.route(
                    lambda url: not url.startswith(found[1]),
                    lambda route: (complaints.append(route.request.url), route.abort()),
                )
                tab.on("response", lambda reply: reply.status < 400 or complaints.append(reply.url))
                tab.on("pageerror", complaints.append)
                tab.goto(found[1])
                yield tab
            server.send_signal(signal.SIGINT)
            assert (server.communicate(timeout=60)[1], server.returncode) == ("", 0)
        finally:
            server.kill()
    assert complaints == []


def press(tab, name):
    tab.get_by_role("button", name=name).click()


def reset(tab, **typed):
    for label, text in typed.items():
        tab.get_by_label(label.replace("_", " ")).fill(text)
    press(tab, "Reset")


def shows(tab, status):
    """Wait for this status alone. A new view is drawn just before the old one goes."""
    expect(tab.locator(".status")).to_have_text([status])


def picture(tab, title):
    image = tab.get_by_alt_text(title)
    expect(image).not_to_have_js_property("naturalWidth", 0)
    return base64.b64decode(image.get_attribute("src").partition(",")[2]).decode()


def test_an_auction_is_stepped_set_up_anew_and_played_to_its_end(browser):
    with dashboard(browser) as tab:
        shows(tab, "elp v threshold-elp: round 1 of 10,000")
        before = picture(tab, "Arm probabilities of elp")
        press(tab, "Step")
        shows(tab, re.compile("round 100 of"))
        expect(tab.get_by_alt_text("Arm probabilities of elp")).not_to_have_attribute(
            "src", f"data:image/svg+xml;base64,{base64.b64encode(before.encode()).decode()}"
        )

        reset(tab, Stake="lots")
        expect(tab.get_by_role("alert")).to_contain_text("Stake must be a whole number")
        tab.reload()
        shows(tab, re.compile("round 100 of"))
        expect(tab.get_by_label("Stake")).to_have_value("lots")
        expect(tab.get_by_text(re.compile(r"^elp: mean payoff -?\d"))).to_be_visible()

        tab.locator(".v-select", has_text="Agent 2").click()
        tab.get_by_role("option", name="oneill").click()
        reset(tab, Stake="9", Rounds_in_the_match="300", Seed="10,000")
        shows(tab, "elp v oneill: round 1 of 300")
        expect(tab.get_by_text("stake 9, budget 50, seed 10000")).to_be_visible()
        press(tab, "▶")
        shows(tab, re.compile(r"round 300 of 300\. It has finished\."))
        assert "oneill" in picture(tab, "Bids in the last auction")
        assert "Gain per round" in picture(tab, "Nash gap")


def test_a_network_shows_its_loads_and_an_agents_fault_as_text(browser, tmp_path):
    (agent := tmp_path / "mine.py").write_text(
        "def route(view):\n"
        "    if view.round == 30:\n"
        "        raise ValueError('<b>lost</b> {{7*7}}')\n"
        "    return 0\n"
    )
    with dashboard(browser, "grid", "--agent", agent) as tab:
        shows(tab, "mine v elp: round 1 of 2,000")
        assert "Flow over capacity" in picture(tab, "Load on each link")
        press(tab, "▶")
        message = "mine: mine.py, line 3: ValueError: <b>lost</b> {{7*7}} (in round 31)"
        expect(tab.get_by_role("alert")).to_contain_text(message)
        shows(tab, re.compile("round 20 of"))


def test_reset_stops_an_agent_that_hangs_and_takes_up_its_edited_file(browser, tmp_path):
    stuck = "def bid(view):\n    while view.round == 50:\n        pass\n"
    (agent := tmp_path / "mine.py").write_text(stuck)
    (tmp_path / "t.toml").write_text("move_timeout = 999\n[auction]")
    with dashboard(browser, tmp_path / "t.toml", "--agent", agent) as tab:
        shows(tab, re.compile("round 1 of"))
        press(tab, "Step")
        expect(tab.get_by_text("Playing. Reset stops it.")).to_be_visible()
        agent.write_text(
            "import time\ndef bid(view):\n    time.sleep(0.02 + 999 * (view.round > 99))"
        )
        reset(tab, Stake="9")
        expect(tab.get_by_text("stake 9, budget 50")).to_be_visible()
        press(tab, "Step")
        # A step that ends in the background is drawn.
        shows(tab, re.compile("round 100 of"))
        press(tab, "Step")  # Ctrl-C must stop the server while this one hangs.
        expect(tab.get_by_text("Playing. Reset stops it.")).to_be_visible()


def test_a_dark_phone_shows_two_files_of_one_name_and_reset_stops_play(browser, tmp_path):
    for folder in ("old", "new"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "agent.py").write_text("def bid(view):\n    return None\n")
    agents = [f"--agent={tmp_path / folder / 'agent.py'}" for folder in ("old", "new")]
    with dashboard(browser, "unequal-budgets", *agents) as tab:
        tab.set_viewport_size({"width": 390, "height": 800})
        tab.emulate_media(color_scheme="dark")
        tab.reload()
        shows(tab, "old/agent v new/agent: round 1 of 10,000")
        expect(tab.get_by_text("new/agent: mean payoff 0.000, with a budget of 50")).to_be_visible()
        press(tab, "▶")
        shows(tab, re.compile("round (?!1 of)"))
        press(tab, "Reset")
        shows(tab, re.compile("round 1 of"))
        tab.wait_for_timeout(1_500)
        shows(tab, re.compile("round 1 of"))
        expect(tab.get_by_alt_text("Nash gap")).to_have_css("filter", re.compile("invert"))
        assert tab.evaluate("document.documentElement.scrollWidth") == 390
