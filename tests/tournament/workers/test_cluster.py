import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import distributed
import pytest
from pandas.testing import assert_frame_equal

import outbid
from outbid.scenarios import Congestion, DollarAuction
from support.runs import GAMBLER, processes, signing, start, wait_until, write, write_roads

ON_LOOPBACK = ("--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A client, and the two processes of its workers, which have a folder of their own."""
    folder = tmp_path_factory.mktemp("cluster")
    local = distributed.LocalCluster(
        n_workers=0,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    )
    with local, distributed.Client(local, set_as_default=False) as client:
        command = ("worker", local.scheduler_address, "--nthreads=1", "--no-nanny", *ON_LOOPBACK)
        workers = [
            subprocess.Popen(
                [sys.executable, "-m", "dask", *command],
                cwd=folder,
                env=os.environ | {"TEST_RUN": str(folder)},
                stderr=subprocess.DEVNULL,
            )
            for _ in range(2)
        ]
        try:
            client.wait_for_workers(2, timeout=120)
            yield client, workers, folder
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
    wait_until(lambda: not processes(folder))


def test_a_worker_with_other_source_is_refused(cluster):
    def edit(digest):
        from outbid.tournament import software

        vars(software).setdefault("real_digest", software.source_digest)
        software.source_digest = (lambda: digest) if digest else software.real_digest

    client = cluster[0]
    client.run(edit, "0123abcd")
    try:
        with pytest.raises(outbid.InputError, match="has Outbid's source 0123abcd, not"):
            outbid.load("bandits", rounds=5).run(scheduler=client)
    finally:
        client.run(edit, None)


def test_one_worker_two_workers_and_dask_write_the_same_files(cluster, tmp_path):
    client, _, folder = cluster
    write(
        tmp_path / "agents",
        gambler=GAMBLER,
        helped="from helper import TOP\nbid = lambda view: TOP if view.theirs < TOP else None",
        helper="TOP = 4",
        raises="def bid(view):\n    1 / 0",
        segfaults="import ctypes\ndef bid(view):\n    ctypes.string_at(0)",
        stuck="def bid(view):\n    sum(range(10**18))",
    )
    common = ("run", "malicious-duel", "--submissions=agents", "--move-timeout=2", "--rounds=30")
    common += ("--seed=1",)
    ways = ("--workers=1", "--workers=2", f"--scheduler={client.scheduler.address}")
    runs = [
        start(tmp_path, *common, "--repetitions=3", way, f"--out={index}")
        for index, way in enumerate(ways)
    ]
    for run in runs:
        said = run.communicate()
        assert run.returncode == 0, said
    for table in ("payoffs.csv", "convergence.csv", "faults.csv"):
        assert len({(tmp_path / out / table).read_text() for out in "012"}) == 1
    faults = outbid.Results(tmp_path / "2").faults
    assert faults["kind"].tolist() == ["exception", "crash", "timeout"]
    wait_until(lambda: len(processes(folder)) == 2)  # Dask's own


def test_a_sweep_keeps_the_clusters_processes_and_plays_each_values_own_game(cluster, tmp_path):
    client, workers, folder = cluster
    game, stakes = DollarAuction(), {"stake": range(9, 14)}
    tournament = outbid.Tournament(game, [signing(tmp_path), "elp"], rounds=20, repetitions=4)
    swept = outbid.sweep(tournament, stakes, scheduler=client.scheduler.address)
    assert 1 <= len(list(tmp_path.iterdir())) <= len(workers)
    wait_until(lambda: len(processes(folder)) == 2)  # Dask's own
    alone = outbid.sweep(tournament, stakes, workers=1)
    assert_frame_equal(swept.table, alone.table, check_exact=True)


def test_settling_keeps_the_clusters_processes_from_look_to_look(cluster, tmp_path):
    client, workers, _ = cluster
    twins = [outbid.entrant(signing(tmp_path), name=name) for name in ("one", "other")]
    tournament = outbid.Tournament(DollarAuction(), twins, rounds=20, repetitions=5)
    assert outbid.settle(tournament, 40, scheduler=client).matches == 40
    assert 1 <= len(list(tmp_path.iterdir())) <= len(workers)


def test_files_travel_with_the_work_and_a_killed_worker_loses_nothing(cluster, tmp_path):
    client, workers, _ = cluster
    source = f"""
        import os, pathlib, psutil, time
        from helper import pick

        def route(view):
            while os.getenv("TEST_RUN") and pathlib.Path({str(tmp_path)!r}, "hold").exists():
                dask = psutil.Process().parent().ppid()
                pathlib.Path({str(tmp_path)!r}, f"{{dask}}.busy").touch()
                time.sleep(0.05)
            return pick(view)
    """
    files = write(tmp_path, mine=source, helper="pick = lambda view: view.rng.integers(2)")
    solved = write_roads(tmp_path)
    tournament = outbid.Tournament(
        Congestion(**solved), [files[0], "exp3"], rounds=20, repetitions=12, move_timeout=300
    )
    for file in (*files, *solved.values()):
        file.unlink()
    (tmp_path / "hold").touch()
    with ThreadPoolExecutor() as threads:
        running = threads.submit(tournament.run, scheduler=client)
        try:
            wait_until(lambda: running.done() or any(tmp_path.glob("*.busy")))
            busy = {int(each.stem) for each in tmp_path.glob("*.busy")}
            next(worker for worker in workers if worker.pid in busy).kill()
        finally:
            (tmp_path / "hold").unlink()
        results = running.result()
    assert (results.matches, len(results.faults)) == (12, 0)
    assert_frame_equal(results.payoffs, tournament.run(workers=1).payoffs, check_exact=True)


def test_an_address_with_no_scheduler_is_bad_input(monkeypatch):
    monkeypatch.setattr("outbid.tournament.workers.cluster._CONNECT", 0.2)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(outbid.InputError, match="can't reach a Dask scheduler"):
            outbid.Tournament(DollarAuction(), ["elp", "oneill"]).run(scheduler=address)
