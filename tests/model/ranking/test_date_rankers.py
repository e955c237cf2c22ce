import datetime as dt
import math

import pytest

from chronoglot.model.ranking import RANKERS, rank_dates
from chronoglot.schemas.errors import InputError

A, B, C, UNPUBLISHED = (dt.date(2030, 5, day) for day in (1, 2, 3, 4))
EDGES = {(B, A): 3, (B, B): 1, (C, A): 1, (C, UNPUBLISHED): 9}


def test_degrees_count_references_to_the_same_day_but_not_to_unpublished_days():
    assert rank_dates("in-degree", [A, B, C], EDGES) == {A: 4, B: 1, C: 0}
    assert rank_dates("out-degree", [A, B, C], EDGES) == {A: 0, B: 4, C: 1}


def test_pagerank_by_hand():
    # Every day gets the same share s, from jumps and from A, which no edge leaves.
    # c = s, b = s + 0.85 b / 4, and a = s + 0.85 (3 b / 4 + c).
    b = 1 / (1 - 0.85 / 4)
    a = 1 + 0.85 * (0.75 * b + 1)
    total = a + b + 1
    expected = {A: a / total, B: b / total, C: 1 / total}
    assert rank_dates("pagerank", [A, B, C], EDGES) == pytest.approx(expected)


def test_hits_by_hand():
    # On A and B, WᵀW is [[10, 3], [3, 1]]. Its top eigenvector is (3, λ - 10).
    b = (11 + math.sqrt(117)) / 2 - 10
    expected = {A: 3 / (3 + b), B: b / (3 + b), C: 0}
    assert rank_dates("hits", [A, B, C], EDGES) == pytest.approx(expected)


@pytest.mark.parametrize("name", RANKERS)
def test_order_and_empty_graphs(name):
    forward = rank_dates(name, [A, B, C], EDGES)
    backward = rank_dates(name, [C, B, A, A], dict(reversed(EDGES.items())))
    assert list(forward.items()) == list(backward.items())
    assert rank_dates(name, [], EDGES) == {}
    first, second = rank_dates(name, [A, B], {}).values()
    assert first == second


def test_unknown_ranker():
    with pytest.raises(InputError, match=r"Unknown ranker 'busy'\. Choose from: in-degree"):
        rank_dates("busy", [A], {})
