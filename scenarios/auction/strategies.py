"""Strategies: how to bid in one auction.

A state (x, y) is my last bid and my opponent's. A strategy returns y to pass, or a bid above y and
within the budget; at (0, 0) the starter's 0 defers. Only the bids are stored, as *moves*.
"""

import dataclasses
import functools
import re
from collections.abc import Callable, Iterable, Iterator, Mapping

import numpy as np
from numpy.typing import ArrayLike

from ...core.errors import InputError, unknown
from ..compiled import Longs

ANY = (1 << 16) - 1
"""In place of x, for a move that is made whatever my last bid was."""

Rule = Callable[[int, int], int | None] | Mapping[tuple[int, int], int]


def encode(mine: ArrayLike, theirs: ArrayLike, bid: ArrayLike) -> Longs:
    """Moves as numbers that sort by y, then by x."""
    x, y, z = (np.asarray(each, np.int64) for each in (mine, theirs, bid))
    return np.atleast_1d(y << 32 | x << 16 | z)


def decode(moves: Longs) -> tuple[Longs, Longs, Longs]:
    """The x, the y and the bid of each move."""
    return moves >> 16 & ANY, moves >> 32, moves & ANY


def states(budget: int) -> Iterator[tuple[int, int]]:
    """Every state at which a player can be asked for a bid: the paper's X_b."""
    yield 0, 0
    for theirs in range(1, budget):
        for mine in range(theirs):
            yield mine, theirs


@dataclasses.dataclass(frozen=True, eq=False)
class Strategy:
    """A named way to bid. Call it with a state to get its answer."""

    name: str
    moves: Longs = dataclasses.field(repr=False)

    def __call__(self, mine: int, theirs: int) -> int:
        return int(self.answers(mine, theirs + 1)[theirs])

    def answers(self, mine: int, below: int) -> Longs:
        """Its answer to every y below a bound, when its own last bid was `mine`."""
        x, y, bids = decode(self.moves)
        made = ((x == mine) | (x == ANY)) & (y < below)
        answers = np.arange(below)
        answers[y[made]] = bids[made]
        return answers

    def behaviour(self) -> bytes:
        """Equal for two strategies just when no opponent can tell them apart."""
        x, y, bids = decode(self.moves)
        # Keep the moves at the states that its own bids can lead to.
        while not (kept := np.isin(x, np.append([0, ANY], bids), kind="table")).all():
            x, y, bids = x[kept], y[kept], bids[kept]
        _, firsts, column, sizes = np.unique(y, True, True, True)
        states_there = np.union1d(0, bids).searchsorted(y.clip(min=1))
        is_varied = np.bincount(column, bids != bids[firsts][column]) > 0
        is_general = (sizes[column] == states_there) & ~is_varied[column]
        return np.unique(encode(np.where(is_general, ANY, x), y, bids)).tobytes()


def _column(theirs: int, bids: dict[int, int], states_there: int) -> list[int]:
    """The moves at one y, as a single move if every state there has the same."""
    if len(bids) == states_there and len(set(bids.values())) == 1:
        bids = {ANY: next(iter(bids.values()))}
    return [theirs << 32 | mine << 16 | bid for mine, bid in bids.items()]


def from_rule(rule: Rule, budget: int, name: str) -> Strategy:
    """A strategy from a function of (x, y), or from a table, which passes where it has no entry."""
    answer = (lambda x, y: rule.get((x, y))) if isinstance(rule, Mapping) else rule
    moves: list[int] = []
    for theirs in range(budget):
        bids = {}
        for mine in range(max(theirs, 1)):
            given = answer(mine, theirs)
            try:
                bid = read_bid(given, theirs, budget)
            except ValueError as error:
                raise InputError(f"strategy {name} at ({mine}, {theirs}): {error}") from None
            if bid > theirs:
                bids[mine] = bid
        moves += _column(theirs, bids, max(theirs, 1))
    return Strategy(name, np.array(moves, np.int64))


def read_bid(answer: object, theirs: int, budget: int) -> int:
    """The bid that an answer means; `theirs` is a pass. Raises ValueError if it is illegal."""
    if answer is None or answer is False or answer is np.False_:
        return theirs
    whole = isinstance(answer, float | np.floating) and float(answer).is_integer()
    if not (whole or isinstance(answer, int | np.integer)) or answer is True:
        raise ValueError(f"a bid must be a whole number or None, not {answer!r:.60}")
    bid: int = int(answer)  # type: ignore[call-overload]
    if bid < theirs:
        raise ValueError(f"the bid {bid} is below the opponent's {theirs}; to pass, return None")
    if bid > budget:
        raise ValueError(f"the bid {bid} is above the budget of {budget}")
    return bid


def rungs(stake: int, budget: int) -> list[int]:
    """O'Neill's bids: the budget, and every step of stake − 1 below it."""
    return list(range((budget - 1) % (stake - 1) + 1, budget + 1, stake - 1))


def _never(stake: int, budget: int) -> Longs:
    return np.zeros(0, np.int64)


def _allin(stake: int, budget: int) -> Longs:
    return encode(ANY, np.arange(budget), budget)


@functools.lru_cache(maxsize=4)
def _oneill(stake: int, budget: int) -> Longs:
    steps = np.array([0, *rungs(stake, budget)])
    theirs = np.arange(budget)
    above = np.searchsorted(steps, theirs, side="right")
    mine = np.where(theirs <= 1, ANY, steps[above - 1])
    return encode(mine, theirs, steps[above])[steps[above - 1] < np.maximum(theirs, 1)]


def _threshold(stake: int, budget: int, limit: int) -> Longs:
    moves = _oneill(stake, budget)
    return moves[: np.searchsorted(moves, min(limit, budget) << 32)]


def _ladder(stake: int, budget: int, opening: int, step: int, limit: int) -> Longs:
    theirs = np.arange(budget)
    bids = np.maximum(opening, np.where(theirs == 0, 0, theirs + step))
    return encode(ANY, theirs, bids)[(theirs < bids) & (bids <= min(limit, budget))]


def _bait(stake: int, budget: int) -> Longs:
    theirs = np.arange(1, budget)
    return encode(ANY, theirs, np.where(theirs > budget - stake, budget, theirs + 1))


_FORMS: dict[str, tuple[Callable[..., Longs], tuple[str, ...]]] = {
    "never": (_never, ()),
    "allin": (_allin, ()),
    "oneill": (_oneill, ()),
    "bait": (_bait, ()),
    "threshold": (_threshold, ("limit",)),
    "ladder": (_ladder, ("opening", "raise", "limit")),
}


def _spelling(form: str, parameters: Iterable[object]) -> str:
    listed = ",".join(map(str, parameters))
    return f"{form}({listed})" if listed else form


def _replies(text: str, inside: str, stake: int, budget: int) -> Strategy:
    """Answers to single bids, and then any strategy for all the others."""
    if not (given := re.fullmatch(r"((?:\d{1,9}:\d{1,9},?)+)([a-z].*)?\)", inside)):
        raise InputError(f"write the strategy {text!r} as replies(0:1,2:5) or replies(2:5,oneill)")
    answers = {int(y): int(z) for y, z in re.findall(r"(\d+):(\d+)", given[1])}
    rest = parse(given[2] or "never", stake, budget)
    theirs, bids = np.array(list(answers.items())).T
    made = (theirs < bids) & (bids <= budget)
    kept = rest.moves[~np.isin(decode(rest.moves)[1], theirs)]
    parts = [f"{y}:{z}" for y, z in answers.items()] + [rest.name] * bool(given[2])
    moves = np.sort(np.append(kept, encode(ANY, theirs[made], bids[made])))
    return Strategy(_spelling("replies", parts), moves)


def parse(text: str, stake: int, budget: int) -> Strategy:
    """The strategy with a name such as `oneill`, `ladder(1,3,5)` or `defer(threshold(12))`."""
    compact = re.sub(r" ?([(),]) ?", r"\1", " ".join(text.lower().split()))
    form, _, inside = compact.partition("(")
    if form == "defer":
        if not inside.endswith(")"):
            raise InputError(f"write the strategy {text!r} as defer(strategy)")
        inner = parse(inside[:-1], stake, budget)
        return Strategy(f"defer({inner.name})", inner.moves[inner.moves >= 1 << 32])
    if form == "replies":
        return _replies(text, inside.replace(" ", ""), stake, budget)
    if form not in _FORMS:
        raise InputError(unknown("strategy", form, [*_FORMS, "defer", "replies"]))
    build, parameters = _FORMS[form]
    values = [int(number) for number in re.findall(r"\d{1,9}", inside)]
    if len(values) != len(parameters) or not re.fullmatch(r"\w+(\(\d{1,9}(,\d{1,9})*\))?", compact):
        numbers = ", in whole numbers" if parameters else ""
        raise InputError(f"write the strategy {text!r} as {_spelling(form, parameters)}{numbers}")
    return Strategy(_spelling(form, values), build(stake, budget, *values))
