import os
import time

from pandas.testing import assert_frame_equal

import outbid
from outbid.scenarios import DollarAuction
from outbid.tournament.workers.session import Session
from support.runs import signing


def duel(agent, stake=20, **options):
    return outbid.Tournament(DollarAuction(stake=stake), [agent, "elp"], rounds=20, **options)


def test_a_sweep_plays_each_value_in_one_process_as_a_fresh_one_would(tmp_path):
    swept = outbid.sweep(duel(signing(tmp_path), repetitions=2), {"stake": [9, 13]}, workers=1)
    assert len(list(tmp_path.iterdir())) == 1
    alone = duel(signing(tmp_path), stake=13, repetitions=2).run(workers=1)
    assert_frame_equal(swept.results(2).payoffs, alone.payoffs, check_exact=True)


def test_a_session_keeps_plug_ins_out_of_this_process_and_heeds_each_plan_s_limits(tmp_path):
    with Session(1) as session:
        duel("random", repetitions=1).run(workers=session)
        assert duel(signing(tmp_path), repetitions=1).run(workers=session).faults.empty
        cramped = duel(lambda view: time.sleep(3), repetitions=1, move_timeout=0.2)
        assert cramped.run(workers=session).faults["kind"].tolist() == ["timeout"]
    assert str(os.getpid()) not in {file.name for file in tmp_path.iterdir()}


def test_a_sweep_tries_a_plug_in_s_setting_in_the_process_that_then_plays(tmp_path):
    outbid.sweep(duel(signing(tmp_path), repetitions=1), {"signer.top": [3, 5]}, workers=1)
    assert len(list(tmp_path.iterdir())) == 1
