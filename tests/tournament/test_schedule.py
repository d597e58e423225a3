import collections
import itertools
import math

import pytest

from outbid.tournament.schedule import label, round_robin


def roster(size):
    return [f"agent {number:03}" for number in range(size)]


def meetings(names, line_ups):
    met = collections.Counter(p for each in line_ups for p in itertools.combinations(each, 2))
    return [met[pair] for pair in itertools.combinations(names, 2)]


@pytest.mark.parametrize(("size", "seats"), [(1, 1), (5, 1), (30, 2), (8, 3), (8, 4), (9, 9)])
def test_pairs_and_few_line_ups_are_all_played(size, seats):
    names = roster(size)
    assert round_robin(names[::-1], seats, False) == list(itertools.combinations(names, seats))


@pytest.mark.parametrize("seats", [3, 4, 6])
@pytest.mark.parametrize("size", [8, 10, 13, 20, 50, 200])
def test_all_pairs_meet_about_equally_often(size, seats):
    names = roster(size)
    line_ups = round_robin(names, seats, False)
    counts = meetings(names, line_ups)
    assert all(list(each) == sorted(set(each)) and len(each) == seats for each in line_ups)
    assert min(counts) >= 1
    assert max(counts) - min(counts) <= 3
    assert len(line_ups) <= max(200, 1.5 * math.comb(size, 2) / math.comb(seats, 2))


def test_a_sample_depends_on_the_seed_and_not_on_the_order_of_the_names():
    names = roster(15)
    assert round_robin(names, 3, False, 1) == round_robin(names[::-1], 3, False, 1)
    assert round_robin(names, 3, False, 1) != round_robin(names, 3, False, 2)


def test_with_self_play_two_entrants_play_every_share_of_the_seats():
    assert [each.count("b") for each in round_robin("ab", 300, True)] == list(range(301))


@pytest.mark.parametrize(("size", "seats"), [(3, 1000), (7, 5), (30, 29), (200, 200), (40, 3)])
def test_a_sample_with_self_play_has_each_entrant_alone_and_every_pair(size, seats):
    names = roster(size)
    line_ups = round_robin(names, seats, True)
    counts = meetings(names, [sorted(set(each)) for each in line_ups])
    assert {(name,) * seats for name in names} < set(line_ups)
    assert {len(each) for each in line_ups} == {seats}
    assert 1 <= min(counts) >= max(counts) - 2


def test_too_few_entrants_have_no_line_up():
    assert round_robin("ab", 3, False) == round_robin([], 2, True) == []


def test_a_label_counts_the_copies():
    assert label(("a", "a")) == "a vs a"
    assert label(("a", "a", "a", "b")) == "3 × a vs b"
