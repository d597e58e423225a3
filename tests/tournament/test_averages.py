import tracemalloc

import numpy as np
import pytest

from outbid.tournament.averages import averages


def test_chunks_may_split_a_line_up_and_differ_in_their_shapes_and_measures():
    chunks = [
        (np.array([0, 2]), {"gap": np.array([[1.0], [5.0]])}),
        (np.array([0, 0]), {"gap": np.array([[3.0, 4.0], [np.nan, 4.0]])}),
        (np.array([2]), {"gap": np.array([[7.0]]), "estimated": np.array([[True]])}),
    ]
    table = averages(3, chunks, round=np.array([10, 20]))
    assert table.to_dict("list") == {
        "place": [0, 0, 2],
        "round": [10, 20, 10],
        "gap": [2, 4, 6],
        "gap_error": pytest.approx([1, 0, 1]),
        "estimated": [False, False, True],
    }


def test_averaging_needs_little_more_memory_than_its_table():
    measures = dict.fromkeys("abcde", np.ones((500, 8), np.float32))
    chunks = ((np.arange(first, first + 500), measures) for first in range(0, 20_000, 500))
    tracemalloc.start()
    try:
        table = averages(20_000, chunks, round=None)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 2 * table.memory_usage().sum()
