"""The dollar auction as a scenario: its settings, and the way in to everything about it."""

import functools
import re
from collections.abc import Hashable, Iterable
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
import pydantic

from ...core.errors import InputError
from ...core.settings import Share, Whole
from ..base import CheckSetup, Scenario
from ..compiled import Floats2, Shorts4
from .account import Account
from .arms import NAMED_SETS, ArmSet, ladder_arms
from .rules import AuctionState, Pair, play_pairs, profit
from .strategies import Rule, Strategy, decode, from_rule, parse
from .trace import Trace

StrategyLike = str | Strategy | Rule
ArmsLike = str | ArmSet | Iterable[StrategyLike]
_MOST_TURNS = 50_000
Budget = Annotated[Whole, pydantic.Field(ge=1, le=5_000)]


class DollarAuction(Scenario):
    """Players bid in turn for a stake, in whole units. The runner-up pays its last bid too."""

    table: ClassVar[str] = "auction"
    unit: ClassVar[str] = "profit per auction"
    function: ClassVar[str] = "bid"
    has_moves: ClassVar[bool] = True
    line_ups: ClassVar[int] = 1_000
    baseline: ClassVar[tuple[str, float] | None] = ("never bidding", 0.0)

    stake: Annotated[Whole, pydantic.Field(ge=2, le=1_000_000)] = 20
    budget: Budget = 50
    """The most that a player can bid in one auction."""
    bidders: Annotated[Whole, pydantic.Field(ge=2, le=100)] = 2
    payment: Literal["top-two", "all"] = "top-two"
    """Who pays, when there are more than two."""
    budgets: tuple[Budget, ...] | None = None
    """Unequal budgets, one for each bidder, which move on by one seat with each repetition."""
    purse: Annotated[Whole, pydantic.Field(ge=1, le=10**15)] | None = None
    """The most that a player can pay in the whole match."""
    bankroll: Annotated[Whole, pydantic.Field(ge=1, le=10**15)] | None = None
    """A purse that winnings go back into."""
    reentry: bool = False
    """Whether a player that has passed is asked again after a new bid."""
    order: Literal["random", "fixed"] = "random"
    """A fixed order of play lasts for a match, and moves on by one seat with the repetitions."""
    noise: Share = 0.0
    """The chance that a bid slips into a pass, or a pass into the least raise."""
    feedback: Literal["bids", "full"] = "bids"
    """With "full", a learner whose opponent chooses arms too sees what each arm would earn."""

    @pydantic.model_validator(mode="before")
    @classmethod
    def _largest_budget(cls, values: Any) -> Any:
        budgets = values.get("budgets")
        if isinstance(budgets, list | tuple) and budgets and all(type(b) is int for b in budgets):
            return {
                "budget": min(max(1, *budgets), 5_000),
                "bidders": max(len(budgets), 2),
                **values,
            }
        return values

    @pydantic.model_validator(mode="after")
    def _check_budgets(self) -> Self:
        if self.budgets is not None and len(self.budgets) != self.bidders:
            raise ValueError(f"budgets must have one number for each of the {self.bidders} bidders")
        if self.budgets and max(self.budgets) != self.budget:
            raise ValueError("give budget or budgets, not both")
        if self.purse and self.bankroll:
            raise ValueError("give purse or bankroll, not both")
        if self.reentry and (self.bidders - 1) * self.budget > _MOST_TURNS:
            raise ValueError(f"with reentry, (bidders − 1) × budget is at most {_MOST_TURNS:,}")
        if self.feedback == "full" and not self.is_plain:
            raise ValueError('feedback = "full" needs two bidders, with no noise and no purse')
        return self

    def title(self) -> str:
        budgets = " and ".join(f"{each:,}" for each in self.budgets or [self.budget])
        parts = [
            "Dollar auction",
            f"stake {self.stake:,}",
            f"budget{'s' * bool(self.budgets)} {budgets}",
        ]
        if self.bidders > 2:
            payers = "all" if self.payment == "all" else "the top two"
            parts += [f"{self.bidders} bidders of whom {payers} pay"]
        parts += [f"a purse of {self.purse:,}"] if self.purse else []
        parts += [f"a bankroll of {self.bankroll:,}"] if self.bankroll else []
        parts += ["re-entry"] * self.reentry + ["a fixed order"] * (self.order == "fixed")
        parts += ["full feedback"] * (self.feedback == "full")
        return ", ".join(parts + [f"noise {self.noise:g}"] * bool(self.noise))

    def seats_for(self, entrants: int) -> int:
        return self.bidders

    def rotation(self) -> int:
        return self._budget_turns * (self.bidders if self.order == "fixed" else 1)

    @property
    def _budget_turns(self) -> int:
        return self.bidders if self.budgets and len(set(self.budgets)) > 1 else 1

    @property
    def funds(self) -> int | None:
        """What each player starts a match with, if its money can run out."""
        return self.purse or self.bankroll

    def most_funds(self, rounds: int) -> int:
        """The most that a player can come to hold, or 0 if money does not run out."""
        return self.bankroll + rounds * self.stake if self.bankroll else self.purse or 0

    def auction_state(self, seating: list[int], repetition: int) -> AuctionState:
        """Where a match's auctions are held. Each order of play meets each deal of the budgets."""
        shift = repetition // self._budget_turns % self.bidders
        order = (seating[shift:] + seating[:shift]) * (self.order == "fixed")
        all_pay, reentry = self.payment == "all", self.reentry and self.bidders > 2
        return AuctionState.of(self.stake, self.budget, self.bidders, all_pay, reentry, order)

    def changed(self, **settings: Any) -> Self:
        derived = {"budget", "bidders"} if settings.get("budgets") else set()
        kept = {key: getattr(self, key) for key in self.model_fields_set - derived}
        return type(self)(**kept | settings)

    def seat_state(self) -> Account:
        return Account(purse=self.funds) if self.funds else Account()

    def for_check(self) -> CheckSetup:
        # O'Neill comes first because its auctions are short.
        return CheckSetup(self, "auction", ("oneill", "random", "elp", "escalator"))

    def match_bytes(self, seats: int, rounds: int, keeps_history: bool) -> tuple[int, str]:
        moves = 0 if self.is_plain else 4 * (2 + seats)
        return keeps_history * rounds * (10 + 2 * seats + moves), "rounds"

    def panel(self) -> dict[str, str]:
        return {"stake": "Stake"} | ({} if self.budgets else {"budget": "Budget"})

    @property
    def is_plain(self) -> bool:
        """Whether two bidders' strategies, and who starts, are all that decides an auction."""
        return self.bidders == 2 and not self.noise and not self.funds

    @property
    def leaves_tree(self) -> bool:
        """Whether an arm may be asked where it would not have led: after a slip, or a pass."""
        return bool(self.noise) or (self.reentry and self.bidders > 2)

    def has_oracle(self) -> bool:
        return self.is_plain

    def informs(self, spite: float) -> bool:
        """Whether a learner can tell what an arm that passes sooner would have earned.

        A slip may overrule that pass. And the others would bid on without it, which decides their
        profits and, if only the top two pay, whether it is among them. With re-entry, the arm
        might bid again.
        """
        is_final = self.payment == "all" and spite == 0 and not self.reentry
        return not self.noise and (self.bidders == 2 or is_final)

    def seen_from(self, turn: int) -> Self:
        """The game with only the budget that a seat holds at some turn of the rotation."""
        if not self.budgets:
            return self
        return self.model_copy(
            update={"budget": self.budgets[turn % self.bidders], "budgets": None}
        )

    def strategy(self, given: StrategyLike, name: str | None = None) -> Strategy:
        """A strategy from its name, a function of (mine, theirs), or a table of such states."""
        if isinstance(given, str):
            return parse(given, self.stake, self.budget)
        if isinstance(given, Strategy):
            if decode(given.moves)[2].max(initial=0) > self.budget:
                raise InputError(f"strategy {given.name} bids above the budget of {self.budget}")
            return given
        return from_rule(given, self.budget, name or getattr(given, "__name__", "table"))

    def arm_set(self, choice: ArmsLike | Hashable = "default") -> ArmSet:
        """The set named "default", "thresholds" or "ladders(N)", or a list of strategies."""
        if isinstance(choice, ArmSet):
            choice = choice.strategies
        if isinstance(choice, str):
            return _arm_set(self.stake, self.budget, choice.strip().lower())
        if not isinstance(choice, Iterable):
            raise InputError(f"arms must be a list of strategies, not {choice!r}")
        listed = (each if isinstance(each, Hashable) else self.strategy(each) for each in choice)
        return _arm_set(self.stake, self.budget, tuple(listed))

    def play(self, first: StrategyLike, second: StrategyLike, starter: int = 0) -> Trace:
        """One auction between two strategies, players 0 and 1."""
        trees = [
            self.arm_set([each]).tree for each in ((second, first) if starter else (first, second))
        ]
        pair = Pair.of(self.stake, *trees)
        play_pairs(pair, np.zeros((1, 1, 1, 2), np.int16))
        answers = pair.auction.answers[: pair.auction.length].tolist()
        return Trace(self.stake, int(bool(starter)), tuple(answers))

    def profits(self, rows: ArmsLike, columns: ArmsLike) -> tuple[Floats2, Floats2]:
        """Each player's expected profit for every pair of arms, with a fair coin for the start."""
        finals = endings(self.arm_set(rows), self.arm_set(columns)).astype(np.int64)
        mine, theirs = finals[..., 0], finals[..., 1]
        return (
            profit(self.stake, mine, theirs).mean(axis=2),
            profit(self.stake, theirs, mine).mean(axis=2),
        )

    def utility_range(self, spite: float = 0.0) -> tuple[float, float]:
        """Bounds on utility, which a learner's rewards scale to 0 and 1."""
        lowest = -(1 - spite) * (self.budget - 1) - spite * (self.stake - 1)
        return lowest, lowest + self.budget + self.stake - 2


@functools.lru_cache(maxsize=4096)
def _arm_set(stake: int, budget: int, choice: str | tuple[StrategyLike, ...]) -> ArmSet:
    game = DollarAuction(stake=stake, budget=budget)
    if isinstance(choice, str):
        if many := re.fullmatch(r"ladders\s*\(\s*(\d{1,9})\s*\)", choice):
            return ArmSet(ladder_arms(stake, budget, int(many[1])), budget)
        if choice not in NAMED_SETS:
            known = ", ".join(f'"{name}"' for name in [*NAMED_SETS, "ladders(N)"])
            raise InputError(f"arms must be {known} or a list of strategies, not {choice!r}")
        return ArmSet(NAMED_SETS[choice](game.stake, game.budget), game.budget)
    return ArmSet(map(game.strategy, choice), game.budget)


@functools.lru_cache(maxsize=4096)
def endings(rows: ArmSet, columns: ArmSet) -> Shorts4:
    """The last bids of every auction between two arm sets, by row, column, starter and player."""
    finals = np.zeros((len(rows), len(columns), 2, 2), np.int16)
    play_pairs(Pair.of(0, rows.tree, columns.tree), finals)
    return finals
