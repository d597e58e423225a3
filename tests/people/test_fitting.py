import math
import tomllib

import numpy as np
import pytest
import scipy.optimize

import outbid
from outbid.agents.escalator_likelihood import Likelihood, log_likelihood
from outbid.people import fit, logs
from outbid.people.fitting import RANGES
from support.people import simulate

TRUTH = {
    "loss_aversion": 1.8,
    "sunk_cost": 0.8,
    "noise": 0.03,
    "wins": 3.0,
    "bids": 5.0,
    "rate": 0.3,
    "forgetting": 0.15,
}
PERSON = outbid.entrant("escalator", name="person", **TRUTH)
HEADER = "round,stake,budget,wins_before,mine,theirs,bid\n"


@pytest.fixture(scope="module")
def long_logs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("logs")
    return [
        simulate(folder / f"{stake}.csv", PERSON, 3000, stake=stake, rival=rival)
        for stake, rival in ((20, "escalator"), (40, "escalator"), (10, "random"))
    ]


def test_known_settings_are_recovered_from_simulated_play(long_logs):
    fitted = fit(*long_logs)
    for key, truth in TRUTH.items():
        value, low, high, pinned = fitted.estimates[key]
        assert pinned, key
        assert value == pytest.approx(truth, rel=0.25), key
        # Seven intervals at 95% would often miss one. This is three standard errors.
        assert abs(value - truth) < 0.75 * (high - low), key


def test_the_peak_and_the_intervals_agree_with_scipy(long_logs):
    fitted, likelihood = fit(long_logs[0]), Likelihood(logs.read(long_logs[:1])[0])

    def best(**held):
        free = [key for key in TRUTH if key not in held]
        return -scipy.optimize.minimize(
            lambda x: -log_likelihood(likelihood.log_odds(held | dict(zip(free, x, strict=True)))),
            [TRUTH[key] for key in free],
            bounds=[RANGES[key][:2] for key in free],
            options={"ftol": 1e-12},
        ).fun

    assert fitted.log_likelihood > best() - 0.02
    for key, end in (("noise", 1), ("noise", 2), ("forgetting", 2)):
        fall = fitted.log_likelihood - best(**{key: fitted.estimates[key][end]})
        assert 2 * fall == pytest.approx(3.84, abs=0.3)


def test_the_likelihood_matches_a_sum_by_hand_across_a_jump_and_a_round_with_no_decision(tmp_path):
    path = tmp_path / "log.csv"
    path.write_text(HEADER + "1,20,50,0,0,0,5\n1,20,50,0,5,6,7\n3,20,50,1,0,4,pass\n")
    hope = (3 + 0.3 * 0.85**2) / (5 + 0.6 * 0.85**2)
    urges = [
        0.6 * 19 - 0.4 * 1.8,
        0.5 * 14 - 0.5 * 1.8 * 6 + 1.8 * 4,
        -(hope * 15 - (1 - hope) * 1.8 * 5),
    ]
    fitted = fit(path, fixed=TRUTH)
    assert fitted.log_likelihood == pytest.approx(
        sum(-math.log1p(math.exp(-urge / 0.6)) for urge in urges), rel=1e-12
    )
    assert (fitted.decisions, fitted.bids, fitted.jumps) == (3, 2, 1)
    odds = Likelihood(logs.read([path])[0]).log_odds(TRUTH)
    assert odds == pytest.approx(np.array(urges) / 0.6)


def test_each_log_begins_afresh(tmp_path):
    paths = [simulate(tmp_path / f"{seed}.csv", PERSON, 10, seed) for seed in (1, 2)]
    apart = sum(fit(path, fixed=TRUTH).log_likelihood for path in paths)
    assert fit(*paths, fixed=TRUTH).log_likelihood == pytest.approx(apart)


def test_single_auctions_say_nothing_of_learning(tmp_path):
    paths = [simulate(tmp_path / f"{seed}.csv", PERSON, 1, seed) for seed in range(30)]
    fitted = fit(*paths)
    assert fitted.estimates["forgetting"][1:] == (0, 1, False)
    assert fitted.estimates["rate"][1:] == (0, 100, False)
    assert "can't pin down" in str(fitted)


def test_one_decision_pins_down_nothing(tmp_path):
    path = tmp_path / "log.csv"
    path.write_text(HEADER + "1,20,50,0,0,1,pass\n")
    assert not any(each.pinned for each in fit(path).estimates.values())


def test_the_table_enters_the_fitted_agent(tmp_path):
    fitted = fit(simulate(tmp_path / "log.csv", PERSON, 20), name='Zoë "B"', fixed={"rate": 0.3})
    (table,) = tomllib.loads(fitted.toml())["entrants"]
    entered = outbid.entrant(table.pop("agent"), **table)
    assert entered.name == 'Zoë "B"'
    for key in TRUTH:
        assert getattr(entered, key) == pytest.approx(getattr(fitted.entrant, key), rel=1e-4)
    assert entered.rate == 0.3


@pytest.mark.parametrize(
    ("fixed", "message"), [({"nois": 1}, "did you mean 'noise'"), ({"noise": 1e-320}, "from 0.001")]
)
def test_a_bad_fixed_setting_is_refused(fixed, message):
    with pytest.raises(outbid.InputError, match=message):
        fit("log.csv", fixed=fixed)
