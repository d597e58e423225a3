import numba
import numpy as np
import pytest
from scipy import special, stats

from outbid.scenarios.compiled import Floats, Record, Stream, inline
from outbid.scenarios.compiled.simd import zeros
from outbid.scenarios.compiled.vectors import accumulate, draw, softmax


@numba.njit
def uniforms(stream, count):
    return [stream.uniform() for _ in range(count)]


@numba.njit
def draws(weights, numbers):
    running = np.zeros_like(weights)
    accumulate(running, weights)
    return [draw(running, number) for number in numbers]


@numba.njit
def softened(losses, arms, rate):
    weights = np.ones_like(losses)
    return softmax(weights[:arms], losses, rate), weights


@pytest.mark.parametrize("arms", [1, 5, 8, 51])
@pytest.mark.parametrize("rate", [1e-6, 0.3, 40.0])
def test_weights_are_scipys_softmax(arms, rate):
    losses = zeros(arms)
    losses[:arms] = np.random.default_rng(arms).normal(1e4, 30, arms)
    mix_loss, weights = softened(losses, arms, rate)
    exponents = -rate * (losses[:arms] - losses[:arms].min())
    assert weights[:arms] == pytest.approx(special.softmax(exponents), rel=1e-12, abs=1e-200)
    assert not weights[arms:].any()
    assert mix_loss == pytest.approx(-special.logsumexp(-rate * losses[:arms]) / rate, rel=1e-12)


def test_python_can_call_a_compiled_method():
    account = Account(entries=np.zeros(1), stream=Stream(state=0))
    account.enter(2.0)
    assert (account.count, account.entries[0]) == (1, 2.0)


def test_a_stream_gives_splitmix64s_published_values():
    published = [
        6457827717110365317,
        3203168211198807973,
        9817491932198370423,
        4593380528125082431,
        16408922859458223821,
    ]
    stream = Stream(state=1234567)
    assert uniforms(stream, 2) + uniforms(stream, 3) == [(x >> 11) / 2**53 for x in published]


@pytest.mark.parametrize("arms", [1, 3, 8, 9, 26, 130])
def test_arms_are_drawn_in_proportion_to_their_weights(arms):
    weights, count = zeros(arms), 100_000
    weights[:arms] = np.random.default_rng(arms).random(arms) * (np.arange(arms) % 3 != 1)
    evenly = np.append(np.arange(count) / count, 1 - 2.0**-53)
    counts = np.bincount(draws(weights, evenly), minlength=len(weights))
    assert counts == pytest.approx(count * weights / weights.sum(), abs=2)
    assert not counts[weights == 0].any()


class Account(Record):
    entries: Floats
    stream: Stream
    count: int = 0
    balance: float = 0.5

    @inline
    def enter(self, amount):
        self.entries[self.count] = amount
        self.count += 1
        self.balance += amount


def account(**changes):
    return Account(**{"entries": np.zeros(2), "stream": Stream(state=1)} | changes)


def test_python_and_compiled_code_share_a_record():
    record = account(count=1)
    numba.njit(lambda record: record.enter(2.0))(record)
    assert (record.entries.tolist(), record.count, record.balance) == ([0, 2], 2, 2.5)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"entries": np.zeros(2, np.int32)}, "Account.entries must be"),
        ({"entries": np.zeros((2, 2))}, "Account.entries must be"),
        ({"entries": np.zeros(4)[::2]}, "Account.entries must be"),
        ({"stream": 1}, "Account.stream must be"),
        ({"count": 1.5}, "Account has a number of the wrong type"),
        ({"blance": 1}, "unknown fields: blance"),
    ],
)
def test_a_record_refuses_a_value_that_compiled_code_would_misread(changes, message):
    with pytest.raises(TypeError, match=message):
        account(**changes)


def test_a_record_names_its_missing_fields():
    with pytest.raises(TypeError, match="entries, stream"):
        Account()


def test_a_record_refuses_a_field_that_it_cannot_share():
    with pytest.raises(TypeError, match="the field label must be"):

        class Labelled(Record):
            label: str


def test_compiled_code_cannot_replace_an_array():
    def replace(record, entries):
        record.entries = entries

    with pytest.raises(numba.TypingError, match="not replace `entries`"):
        numba.njit(replace)(account(), np.zeros(2))


@pytest.mark.parametrize(
    ("method", "arguments", "truth"),
    [
        ("normal", (), stats.norm()),
        ("beta", (0.05, 0.5), stats.beta(0.05, 0.5)),
        ("beta", (1.0, 1.0), stats.beta(1, 1)),
        ("beta", (700.0, 3.5), stats.beta(700, 3.5)),
    ],
)
def test_a_stream_s_draws_have_scipy_s_distributions(method, arguments, truth):
    function = getattr(Stream, method)
    sample = numba.njit(lambda stream: [function(stream, *arguments) for _ in range(50_000)])
    assert stats.kstest(sample(Stream(state=1)), truth.cdf).pvalue > 0.01


def test_normal_draws_are_right_far_into_both_tails():
    sample = numba.njit(lambda stream: np.array([stream.normal() for _ in range(4_000_000)]))
    edges = np.r_[-np.inf, np.linspace(-4.4, 4.4, 45), np.inf]
    counts = np.histogram(sample(Stream(state=2)), edges)[0]
    assert stats.chisquare(counts, np.diff(stats.norm.cdf(edges)) * counts.sum()).pvalue > 0.01


def test_a_stream_chooses_by_weight_and_draws_the_same_in_python():
    weights = np.array([0, 3.0, 0, 1.0, 0])
    compiled = numba.njit(lambda stream: [stream.choice(weights) for _ in range(20_000)])
    chosen, stream = compiled(Stream(state=1)), Stream(state=1)
    assert np.bincount(chosen, minlength=5) / 20_000 == pytest.approx(weights / 4, abs=0.01)
    with np.errstate(over="ignore"):
        assert [stream.choice(weights) for _ in range(99)] == chosen[:99]
