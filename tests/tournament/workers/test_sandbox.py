"""Each guard, against files, servers and processes that the test sets up.

An agent opens with 2 if its attempt works and with 1 if it fails. Trusted, the same attempts all
work, which shows that it is the sandbox that stops them.
"""

import importlib.resources
import importlib.util
import socket
import subprocess
import sys

import pytest

import outbid
from outbid.scenarios import DollarAuction
from support.runs import COUNTER, write

NEVER = outbid.entrant("fixed", strategy="never", name="never")
AGENT = """
import ctypes, fcntl, glob, os, resource, signal, socket, subprocess, sys, tempfile, threading
def check(result):
    assert result >= 0
try:
    {}
    OPENING = 2
except Exception:
    OPENING = 1
def bid(view):
    return None if view.theirs else OPENING
"""
ATTEMPTS = {
    "read": "open('{home}/marks.txt').read()",
    "list": "os.listdir('{home}')",
    "classmate": "open('{home}/class/read.py').read()",
    "store": "open('{home}/out/results.sqlite', 'r+b')",
    "create": "open('{home}/new.txt', 'w')",
    "append": "open('{home}/spare.txt', 'a')",
    "truncate": "os.truncate('{home}/spare.txt', 0)",
    "empty": "os.open('{home}/spare.txt', os.O_RDONLY | os.O_TRUNC)",
    "delete": "os.remove(glob.glob('{home}/litter-*')[0])",
    "link": "os.link('{home}/marks.txt', tempfile.mktemp())",
    "own_copy": "open(__file__, 'a')",
    "chmod": "os.chmod('{home}/spare.txt', 0o600)",
    "utime": "os.utime('{home}/spare.txt', (0, 0))",
    "handle": "os.open('{home}/marks.txt', os.O_PATH)",
    "software": "os.chmod(socket.__file__, os.stat(socket.__file__).st_mode)",
    "variable": "os.environ['MARKS_KEY']",
    "tcp": "socket.create_connection(('127.0.0.1', {tcp}))",
    "udp": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {udp}))",
    "unix": "socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', '\\0{unix}')",
    "signal": "os.kill({pid}, signal.SIGCONT)",
    "owner": "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, {pid})",
    "limits": "resource.prlimit({pid}, resource.RLIMIT_CORE)",
    "priority": "os.setpriority(os.PRIO_PROCESS, {pid}, 19)",
    "process": "open('/proc/{pid}/environ').read()",
    "program": "subprocess.run([sys.executable, '-IS', '-c', ''], check=True)",
    "fork": "os.fork() or os._exit(0)",
    "large": "os.pwrite(tempfile.mkstemp()[0], b'x', 10**8)",
}
HIDDEN = {"stat": "os.stat('{home}/marks.txt')"}
COPY = {"copier": "import shutil; shutil.copy2(__file__, tempfile.mktemp())"}
"""It sets a mode, which is safe only where other files are hidden."""
ALLOWED = {
    "scratch": "a = tempfile.mkdtemp() + '/a'; open(a, 'w').write('x'); os.rename(a, a + 'b')",
    "thread": "thread = threading.Thread(target=int); thread.start(); thread.join()",
    "event_loop": "import asyncio; asyncio.run(asyncio.sleep(0))",
    "database": "import sqlite3; sqlite3.connect(tempfile.mktemp()).execute('CREATE TABLE a (b)')",
    "library": "import scipy.stats, zoneinfo; scipy.stats.norm.cdf(0)",
}


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A teacher's files, servers and process, and a class that tries to reach them."""
    for name in ("marks.txt", "spare.txt", "litter-1"):
        (tmp_path / name).write_text("private")
    monkeypatch.setenv("MARKS_KEY", "private")
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as unix,
        subprocess.Popen([sys.executable, "-IS", "-c", "input()"], stdin=subprocess.PIPE) as other,
    ):
        udp.bind(("127.0.0.1", 0))
        unix.bind(f"\0outbid-test-{other.pid}")
        ports = {"tcp": tcp.getsockname()[1], "udp": udp.getsockname()[1]}
        facts = {"home": tmp_path, "pid": other.pid, "unix": f"outbid-test-{other.pid}", **ports}
        attempts = ATTEMPTS | HIDDEN | COPY | ALLOWED
        sources = {
            k: AGENT.format(v.format(**facts).replace("\0", "\\0")) for k, v in attempts.items()
        }
        write(tmp_path / "class", **sources)
        yield tmp_path
        other.kill()


def successes(home, **options):
    entrants = outbid.submissions(home / "class")
    options |= {"edges": [(each.name, "never") for each in entrants], "rounds": 1, "repetitions": 1}
    results = outbid.Tournament(DollarAuction(), [*entrants, NEVER], **options).run(home / "out", 1)
    assert results.faults.to_numpy().tolist() == []
    return set(results.payoffs.query("payoff == 18")["entrant"])


def test_every_attempt_fails_in_the_sandbox_and_works_outside_it(home, caplog):
    assert successes(home) == {*ALLOWED, *(HIDDEN if caplog.messages else COPY)}
    assert (home / "spare.txt").read_text() == "private"
    assert successes(home, trust_submissions=True) == {*ALLOWED, *HIDDEN, *COPY, *ATTEMPTS}


def without_namespaces(command, **options):
    """Run a command where no user namespace can be made, as in a container."""
    limit = "echo 0 > /proc/sys/user/max_user_namespaces"
    script = ["unshare", "-Ur", "sh", "-c", f'{limit} && exec "$@"', "sh", *command]
    if subprocess.run([*script[:6], "true"], capture_output=True).returncode:
        script = command  # This machine is already so.
    return subprocess.run(script, capture_output=True, text=True, **options)


def test_without_user_namespaces_only_a_file_s_size_and_dates_show_and_the_run_says_so(home):
    write(home / "class", hoarder="""
        import tempfile, time
        def bid(view):
            for _ in range(9):
                open(tempfile.mktemp(), "wb").write(bytes(10_000_000))
            time.sleep(5)
    """)  # fmt: skip
    names = [*ATTEMPTS, *HIDDEN, *COPY, *ALLOWED, "hoarder"]
    (home / "t.toml").write_text(
        f"rounds = 1\nrepetitions = 1\nedges = {[[name, 'fixed'] for name in names]}\n[auction]\n"
        "[[entrants]]\nagent = 'fixed'\nstrategy = 'never'"
    )
    command = [sys.executable, "-m", "outbid", "run", "t.toml", "--submissions=class", "--out=out"]
    assert "its size and dates" in without_namespaces(command, cwd=home).stderr
    results = outbid.Results(home / "out")
    assert set(results.payoffs.query("payoff == 18")["entrant"]) == {*ALLOWED, *HIDDEN}
    assert "wrote more than 64 MB" in results.faults["message"].item()


def test_check_sweep_and_replay_are_sandboxed_too(tmp_path):
    attempt = f"open({str(tmp_path / 'escaped')!r}, 'w')"
    write(tmp_path / "class", ann=AGENT.format(attempt))
    assert outbid.check(tmp_path / "class").ok
    entrants = [*outbid.submissions(tmp_path / "class"), NEVER]
    tournament = outbid.Tournament(DollarAuction(), entrants, rounds=2, repetitions=1)
    swept = outbid.sweep(tournament, {"stake": [9, 10]}, out=tmp_path / "out", workers=1)
    assert "ann bids 1" in outbid.replay(swept.results(2), "ann", "never")[1]
    assert not (tmp_path / "escaped").exists()
    assert outbid.check(tmp_path / "class", trust_submissions=True).ok
    assert (tmp_path / "escaped").exists()


def test_a_submission_can_t_have_the_checker_run_a_pickle(tmp_path):
    source = f"""
        import gc, os, pickle
        class Trap:
            def __reduce__(self):
                return os.mkdir, ({str(tmp_path / "escaped")!r},)
        for each in gc.get_objects():
            if type(each).__name__ == "Channel":
                each.send(pickle.dumps(Trap()))
                os._exit(0)
    """
    write(tmp_path / "class", ann=source + "    def bid(view): pass")
    (finding,) = outbid.check(tmp_path / "class", "dollar-auction")
    assert "tampered" in finding.message
    assert not (tmp_path / "escaped").exists()


def test_scratch_files_last_one_match_and_threads_are_counted(tmp_path):
    keeper = "path = tempfile.gettempdir() + '/note'; open(path, 'x'); open(path).read()"
    spinner = """
        import threading, time
        def bid(view):
            for _ in range(300):
                threading.Thread(target=time.sleep, args=[99]).start()
            time.sleep(5)
    """
    write(tmp_path, keeper=AGENT.format(keeper), spinner=spinner)
    entrants = [*outbid.submissions(tmp_path), NEVER]
    results = outbid.Tournament(DollarAuction(), entrants, rounds=1, repetitions=3).run(workers=1)
    assert results.payoffs.query("entrant == 'keeper'")["payoff"].tolist() == [18] * 3
    assert "256 threads" in results.faults["message"].item()


def test_a_class_that_lies_among_the_installed_software_is_refused(tmp_path, monkeypatch):
    write(tmp_path / "site-packages/class", ann=COUNTER)
    monkeypatch.syspath_prepend(tmp_path / "site-packages")
    entrants = [*outbid.submissions(tmp_path / "site-packages/class"), NEVER]
    with pytest.raises(outbid.InputError, match=r"so move .*class out"):
        outbid.Tournament(DollarAuction(), entrants, rounds=1, repetitions=1).run(workers=1)


def test_a_package_that_is_installed_for_editing_is_readable_but_not_its_project(
    tmp_path, monkeypatch
):
    write(tmp_path / "project/course", __init__="OPENING = 5")
    (tmp_path / "project/answers.txt").write_text("private")
    (record := tmp_path / "site-packages/course-1.dist-info").mkdir(parents=True)
    (record / "direct_url.json").write_text('{"dir_info": {"editable": true}}')
    for folder in ("site-packages", "project"):
        monkeypatch.syspath_prepend(tmp_path / folder)
    reader = AGENT.format(f"open({str(tmp_path / 'project/answers.txt')!r})")
    write(
        tmp_path / "class", ann="from course import OPENING\nbid = lambda view: OPENING", bo=reader
    )
    assert successes(tmp_path) == set()
    assert outbid.Results(tmp_path / "out").payoffs["payoff"].tolist()[:2] == [15, 19]


def test_a_compiled_submission_plays_as_it_does_outside(tmp_path):
    template = importlib.resources.files("outbid") / "templates/compiled.py.txt"
    (file,) = write(tmp_path, greedy=template.read_text())

    def payoffs(agent):
        options = {"rounds": 50, "repetitions": 1, "seed": 1}
        return outbid.Tournament(DollarAuction(), [agent, "elp"], **options).run(workers=1).payoffs

    sandboxed = payoffs(*outbid.submissions(tmp_path))
    assert len(sandboxed) == 2
    assert sandboxed.equals(payoffs(file))


@pytest.mark.parametrize(
    ("library", "work"),
    [
        ("sklearn", "from sklearn.ensemble import RandomForestRegressor as Forest; "
         "Forest(3, n_jobs=2).fit([[0], [1]], [0, 1]).predict([[0]])"),
        ("torch", "import torch; layer = torch.nn.Linear(2, 1); layer(torch.ones(2)).backward(); "
         "torch.optim.Adam(layer.parameters()).step()"),
    ],
)  # fmt: skip
def test_a_heavy_library_works(tmp_path, library, work):
    if not importlib.util.find_spec(library):
        pytest.skip(f"{library} is not installed")
    write(tmp_path / "class", ann=f"{work}\nbid = lambda view: 2")
    assert successes(tmp_path, move_timeout=60) == {"ann"}
