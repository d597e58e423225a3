"""When a leader shares, threatens or follows. Profits are in stakes.

It keeps the stance that has lately paid best, and now and then tries one that might pay more, as
Crandall's S++ does (2014). A threat is an investment: it may fall behind the next best stance by
its *credit*, which bounds what leading can cost.
"""

import numpy as np

from ..scenarios.compiled import Floats, Longs, Record, Stream, inline

SHARE, THREATEN, FOLLOW = range(3)

_MEMORY = np.array([200, 2_000, 2_000])
"""Each stance's value is its mean over about so many of its rounds, the latest counting most."""
_MARGIN = 0.05
_PEACE = 6
"""So many of its openings in a row must stand before it takes the opponent for a sharer."""
_GREETING = 30
_MOST_DEFENCES = 5
_STUBBORN = 0.15
"""If the opponent gives way less often, a threat's credit runs out three times as fast."""


class Stances(Record):
    stream: Stream
    horizon: int
    """The rounds that it plans for."""
    war: float
    """The most that one auction can cost."""
    most_credit: float
    credit: float
    hope: Floats
    """What each stance pays if all goes well."""
    value: Floats
    rounds: Longs
    """How many rounds each value covers."""
    due: Longs
    """When each may next be tried."""
    stance: int = SHARE
    held: int = 0
    """For how many rounds."""
    calm: int = 0
    """How many of its openings have stood in a row, while it shares."""
    giving_way: float = 0.0
    """How often its threat has lately made a profit."""
    defences: int = 0
    defence: float = 0.0
    """What it will still spend to punish a broken peace."""

    @classmethod
    def of(cls, stream: Stream, rounds: int, war: float, purse: float) -> "Stances":
        horizon = min(rounds, 20_000)
        credit = min(0.04 * horizon, purse / 10)
        return cls(
            stream=stream,
            horizon=horizon,
            war=war,
            most_credit=credit,
            credit=credit,
            hope=np.array([0.45, 0.9, 0.85]),
            value=np.zeros(3),
            rounds=np.zeros(3, np.int64),
            due=np.array([horizon // 20, 0, horizon // 40]),
        )

    @inline
    def move(self) -> int:
        """The stance whose bids it makes next."""
        return THREATEN if self.defence > 0 else self.stance

    @inline
    def observe(self, profit: float, played: int) -> None:
        if self.defence > 0:
            self.defence = 0.0 if profit > 0.5 else self.defence + profit - 0.5
            self.held = 0
            self.defences += _MOST_DEFENCES * (self.defence < 0)  # That was no test.
            return
        stance = self.stance
        self.held, self.rounds[stance] = (
            self.held + 1,
            min(self.rounds[stance] + 1, _MEMORY[stance]),
        )
        self.value[stance] += (profit - self.value[stance]) * 2 / (self.rounds[stance] + 1)
        if self.stance == SHARE:
            self.keep_peace(profit)
        if self.stance == THREATEN:
            self.invest(profit, played)
        elif played == self.held and self.stance == SHARE:
            self.greet(profit, played)
        elif self.held >= self.horizon // 80 and self.defence <= 0:
            self.review(played)

    @inline
    def greet(self, profit: float, played: int) -> None:
        """It begins by offering to share, and threatens at once if that is refused."""
        if profit < 0 and self.defence <= 0 and played < _GREETING:
            self.value[SHARE] = 0
            self.switch(THREATEN, played)
        elif played >= _GREETING and self.defence <= 0:
            self.review(played)

    @inline
    def keep_peace(self, profit: float) -> None:
        if profit < 0 and self.calm >= _PEACE and self.defences < _MOST_DEFENCES:
            self.defence, self.defences = self.most_credit / 4 + 3 * self.war, self.defences + 1
        self.calm = 0 if profit < 0 else self.calm + (profit > 0)

    @inline
    def invest(self, profit: float, played: int) -> None:
        other = self.best_other()
        self.giving_way += ((profit > 0) - self.giving_way) / 16
        surplus = (profit - self.worth(other)) * (3 if self.giving_way < _STUBBORN else 1)
        # A learner is easiest to teach at the start, so a later threat gets less.
        most = self.most_credit * max(0.25, 1 - 3 * played / self.horizon)
        self.credit = min(self.credit + surplus, most)
        if self.credit < 0:
            self.value[THREATEN], self.rounds[THREATEN] = 0, 0
            self.credit = self.most_credit / 10
            self.switch(other, played)
            self.due[THREATEN] = played + self.horizon // 4
        elif self.held >= self.horizon // 40:
            self.try_another(played)

    @inline
    def review(self, played: int) -> None:
        other = self.best_other()
        if self.worth(other) > self.worth(self.stance):
            self.switch(other, played)
        else:
            self.try_another(played)

    @inline
    def try_another(self, played: int) -> None:
        at_peace = self.stance == SHARE and self.calm >= _PEACE
        for other in range(3):
            promises = self.hope[other] > self.value[self.stance] + _MARGIN
            if other == self.stance or played < self.due[other] or not promises:
                continue
            if not at_peace:
                self.switch(other, played)
            # It only tests whether a sharer would defend itself, and two leaders not at once.
            elif other == THREATEN and self.stream.uniform() < 0.01:
                self.credit = min(self.credit, self.most_credit / 5)
                self.switch(other, played)
            return

    @inline
    def worth(self, stance: int) -> float:
        """Following can always earn 0, and it improves as it learns."""
        value = float(self.value[stance])
        return max(value, 0.0) + _MARGIN if stance == FOLLOW else value

    @inline
    def best_other(self) -> int:
        first, second = (self.stance + 1) % 3, (self.stance + 2) % 3
        return first if self.worth(first) > self.worth(second) else second

    @inline
    def switch(self, stance: int, played: int) -> None:
        if self.stance != THREATEN:  # A threat that has credit left goes on at the next chance.
            later = min(4 * played, played + self.horizon // 3)
            self.due[self.stance] = max(self.due[self.stance], later)
        self.stance, self.held, self.calm, self.giving_way = stance, 0, 0, 2 * _STUBBORN
        self.rounds[SHARE] = 0
