"""An auction that waits for answers from outside, on the ordinary compiled loop.

That loop can't pause in an auction. So the auction is *rehearsed* from its start, with no lasting
effect, up to the first answer that is missing. Each seat's script keeps its answers, so that no
agent is asked twice. Once a rehearsal gets to the end, the loop plays the scripts for real.
"""

import functools

import numpy as np

from ..compiled import Record, Shorts, Stream, hook_address, inline, kernel
from ..fleet import Hooks
from .rules import Floor
from .series import Series


class Absent(Record):
    """An agent that never has an answer, so that a rehearsal stops at its turn."""

    @inline
    def bid(self, mine: int, theirs: int) -> int:
        return -1


class Script(Record):
    """Stands between the loop and one seat's agent."""

    agent: Hooks
    answers: Shorts
    """Those that it has given in this auction. A pass repeats the highest bid."""
    known: int = 0
    asked: int = 0
    theirs: int = 0
    """The bid to beat, when the agent was last asked."""
    dice: int = 0
    informed: bool = False
    """What a rehearsal must put back."""

    @inline
    def add(self, bid: int) -> None:
        self.answers[self.known] = bid
        self.known += 1


def _bid(script: Script, mine: int, theirs: int) -> int:
    if script.asked == script.known:
        script.theirs = theirs
        bid = script.agent.bid(mine, theirs)
        if not 0 <= bid < len(script.answers):
            return 0
        script.add(bid)
    script.asked += 1
    return int(script.answers[script.asked - 1]) + 1


def _learn(script: Script, first: int, second: int) -> int:
    return int(script.agent.learn())


@functools.cache
def _addresses() -> tuple[int, int]:
    return hook_address(_bid, Script, int, int), hook_address(_learn, Script, int, int)


class Rehearsal(Record):
    series: Series
    scripts: tuple[Script, ...]
    floor: Floor
    """Its own, so that the series' floor keeps the last finished auction."""
    coin: Stream
    begun: int = -1
    """The last round whose arms have been chosen."""

    @classmethod
    def of(cls, series: Series) -> "Rehearsal":
        """Put a script in each seat. The series no longer counts its bidders' habits."""
        (on_bid, on_learn), scripts, floor = _addresses(), [], series.floor
        for bidder in series.bidders:
            agent = bidder.hooks
            scripts.append(Script(agent=agent, answers=np.zeros_like(floor.answers)))
            bidder.hooks = Hooks(
                state=scripts[-1],
                fleet=agent.fleet,
                on_bid=agent.on_bid and on_bid,
                on_learn=agent.on_learn and on_learn,
            )
            if agent.on_bid:
                bidder.habits.full = True
        budget = max(bidder.tree.budget for bidder in series.bidders)
        own = Floor.of(floor.stake, budget, len(scripts), bool(floor.all_pay))
        return cls(series=series, scripts=tuple(scripts), floor=own, coin=Stream(state=0))


@kernel
def rehearse(rehearsal: Rehearsal, seat: int, bid: int) -> int:
    """Add a seat's answer, unless the seat is -1, and rehearse the next auction.

    Returns the seat that gave no legal move, or -1 when the auction is ready to be played.
    """
    series, scripts, floor = rehearsal.series, rehearsal.scripts, rehearsal.floor
    if seat >= 0:
        scripts[seat].add(bid)
    if rehearsal.begun < series.round:
        rehearsal.begun, rehearsal.coin.state = series.round, series.coin.state
        floor.shuffle(series.seating, rehearsal.coin)
        if len(series.ledger):
            series.ledger[series.round, 0] = floor.order[0]
        for each in range(len(scripts)):
            scripts[each].known = scripts[each].asked = 0
            if not scripts[each].agent.choose():
                return each
    for each in range(len(scripts)):
        script, bidder = scripts[each], series.bidders[each]
        script.dice, script.informed, bidder.informed = bidder.dice.state, bidder.informed, False
        bidder.prepare()
    waiting = floor.hold(series.bidders)
    for each in range(len(scripts)):
        script, bidder = scripts[each], series.bidders[each]
        bidder.dice.state, bidder.informed, script.asked = script.dice, script.informed, 0
    return waiting
