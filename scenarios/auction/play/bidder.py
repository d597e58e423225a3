"""One seat of a repeated auction: how its agent is asked, and what it is told."""

from collections.abc import Sequence

import numpy as np

from ...compiled import Ints, Shorts, Stream, inline, outline
from ...fleet import AHEAD, Hooks
from ..account import Account
from ..game import DollarAuction
from ..rules import ArmPlayer, AuctionState, utility
from .bid_frequencies import BidFrequencies
from .outcome_table import (
    AUCTIONS,
    ESCALATIONS,
    LAST,
    PROFIT,
    REVENUE,
    REWARD,
    UTILITY,
    WINS,
    OutcomeTable,
    RecentRounds,
    planned,
)
from .side_information import FULL, SideInformation

_NO_FREQUENCIES = BidFrequencies.blank(1, 1)
_NO_SCRIPT = np.zeros(0, np.int16)
_PASSED = -1


class Bidder(ArmPlayer):
    stake: int
    banked: int
    """What a win puts back into its purse."""
    spite: float
    lowest: float
    scale: float
    """A reward is (utility − lowest) × scale."""
    hooks: Hooks
    account: Account
    side_information: SideInformation
    notes_observations: bool
    """Whether its cases note what the auction revealed of its other arms."""
    cases: OutcomeTable
    plan: Ints
    """Its arms up to its horizon: the fleet's own `ahead` or, failing that, its `chosen`."""
    withdrawn: bool = False
    """Whether it has met a bid that its purse can't cover, which takes it out of this auction."""
    frequencies: BidFrequencies
    script: Shorts
    """A bid-by-bid agent's answers in this round, and -1 for a failure. With these the auction can
    be held again from its start, and the agent is never asked twice."""
    known: int = 0
    asked: int = 0
    """How many answers the script has, and how many of them this holding has used."""
    facing: int = 0
    """The bid to beat, when it last failed to answer."""
    first_state: int = 0
    """The state of its stream when this round's auction was first held."""

    @classmethod
    def of(
        cls,
        game: DollarAuction,
        spite: float,
        hooks: Hooks,
        account: Account,
        side_information: SideInformation,
        checkpoints: int,
        cases: int,
        takes_traces: bool,
    ) -> "Bidder":
        """`takes_traces` says that its agent asks for them, whatever the rules let it be told."""
        lowest, highest = game.utility_range(spite)
        tree, fleet, bid_by_bid = side_information.tree, hooks.fleet, hooks.on_bid != 0
        notes = side_information.needs_notes(hooks)
        plan = fleet.chosen
        # Only a learner of traces expects pooled rounds. An oracle speaks after every round.
        chooses_ahead = takes_traces or not hooks.on_learn
        if chooses_ahead and hooks.on_choose and not (bid_by_bid or fleet.oracle.chance):
            plan = fleet.ahead = np.zeros(AHEAD, np.int32)
        return cls(
            tree=tree,
            budget=tree.budget,
            leaves_tree=game.leaves_tree or (len(tree.answers) > 0 and not notes),
            noise=game.noise,
            banked=game.stake * bool(game.bankroll),
            stream=Stream(state=0),
            stake=game.stake,
            spite=spite,
            lowest=lowest,
            scale=1 / (highest - lowest),
            hooks=hooks,
            account=account,
            side_information=side_information,
            notes_observations=notes,
            cases=OutcomeTable.blank(cases, tree.budget, tree.arms, checkpoints),
            plan=plan,
            frequencies=BidFrequencies.blank(tree.budget, checkpoints)
            if bid_by_bid
            else _NO_FREQUENCIES,
            script=np.empty(tree.budget + 2, np.int16) if bid_by_bid else _NO_SCRIPT,
        )

    @inline
    def reward(self, worth: float, paid: int) -> float:
        return (worth - self.account.price * paid - self.lowest) * self.scale

    @inline
    def horizon(self) -> int:
        """How many rounds will be over when it next has to catch up, and to choose again."""
        return self.hooks.fleet.horizon

    @outline
    def choose(self) -> bool:
        """Choose its arms for one round or more. False if the agent failed."""
        hooks, fleet = self.hooks, self.hooks.fleet
        may_change = hooks.on_choose or (hooks.on_learn and not hooks.on_bid)
        fleet.horizon = fleet.round + (1 if may_change else AHEAD)
        chose = hooks.choose()
        self.plan[np.uint64(fleet.round & (len(self.plan) - 1))] = fleet.chosen[0]
        return chose

    @inline
    def ask(self, mine: int, theirs: int) -> int:
        """Put a new question to a bid-by-bid agent."""
        bid = self.hooks.bid(mine, theirs)
        bid = bid if theirs <= bid <= self.tree.budget else -1
        self.supply(bid)
        return bid

    @inline
    def supply(self, bid: int) -> None:
        """Add the next answer to its script."""
        self.script[np.uint32(self.known)] = bid
        self.known += 1

    @inline
    def rewind(self, played: int, again: bool) -> None:
        """Get ready to hold the auction that follows so many, for the first time or again."""
        self.arm, self.asked, self.withdrawn = planned(self.plan, played), 0, False
        self.first_state = self.stream.state = self.first_state if again else self.stream.state
        self.budget = min(self.tree.budget, self.account.purse)
        self.cases.start_draft()

    @inline
    def answer(self, theirs: int, may_defer: bool) -> int:
        if self.withdrawn:
            return theirs
        if self.hooks.on_bid:
            if self.asked == self.known:
                self.ask(self.last, theirs)
            bid = int(self.script[np.uint32(self.asked)])
            if bid < 0:
                self.known, self.facing = self.asked, theirs
                return -1
            stance = self.frequencies.stance(self.last, self.asked, may_defer)
            self.cases.note(self.frequencies.move(stance, theirs, bid), 0.0)
            self.asked += 1
        else:
            node, bid = self.node, self.follow(theirs)
            if self.notes_observations and not may_defer and self.tree.has_passes(node, theirs):
                worth = utility(self.stake, self.spite, self.last, theirs)
                self.cases.note(
                    self.side_information.passes(node, theirs), self.reward(worth, self.last)
                )
                self.node = _PASSED if bid == theirs else self.node
        if bid > self.budget:
            self.withdrawn = True
            return theirs
        return self.tremble(bid, theirs)

    @inline
    def record_outcome(
        self, auction: AuctionState, players: Sequence[ArmPlayer], seat: int
    ) -> None:
        """Finish the draft of the auction just held."""
        results, started = self.cases.results[np.uint32(self.cases.kept)], auction.order[0] == seat
        won, paid = auction.wins(self.last), auction.payment(self.last)
        worth = auction.utility(players, seat, self.spite)
        results[AUCTIONS], results[AUCTIONS + 1] = not started, started
        results[UTILITY], results[UTILITY + 1] = worth * (not started), worth * started
        results[PROFIT], results[WINS], results[REVENUE] = self.stake * won - paid, won, paid
        results[ESCALATIONS] = auction.highest > self.stake
        results[REWARD], results[LAST] = self.reward(worth, paid), self.last
        if self.notes_observations and self.node != _PASSED:
            self.cases.note(self.side_information.ending(self.node), results[REWARD])

    @inline
    def purse_after(self, case: int) -> int:
        results = self.cases.results[np.uint32(case)]
        return self.account.purse + int(self.banked * results[WINS] - results[REVENUE])

    @inline
    def show_result(self, case: int, played: int, rewards: float) -> None:
        """Show the agent the latest of so many rounds."""
        fleet, results = self.hooks.fleet, self.cases.results[np.uint32(case)]
        fleet.round, account = played, self.account
        account.won = bool(results[WINS])
        account.purse = self.purse_after(case)
        outcomes = fleet.outcomes
        outcomes.payoff[0], outcomes.loss[0] = results[PROFIT], 1 - results[REWARD]
        outcomes.reward[0] = rewards

    @inline
    def end_round(self, case: int, played: int) -> bool:
        """End a round for a bid-by-bid agent. False if it failed."""
        self.known = 0
        self.show_result(case, played, self.cases.results[np.uint32(case), REWARD])
        return self.hooks.learn()

    @outline
    def catch_up(self, recent: RecentRounds, seat: int, played: int) -> bool:
        """Count the rounds so far and, at its horizon, let a chooser learn. False on a failure."""
        cases, hooks, case = self.cases, self.hooks, recent.cases[(played - 1) % AHEAD]
        cases.count(recent, self.plan, seat, played)
        if case == cases.kept:  # The next auction overwrites a draft.
            self.read_notes()
        if hooks.on_bid:
            return True
        arm = hooks.fleet.chosen[0] = planned(self.plan, played - 1)
        self.show_result(case, played, cases.pooled)
        if not hooks.on_learn or (played < self.horizon() and self.side_information.may_wait()):
            return True
        outcomes, reward = hooks.fleet.outcomes, cases.results[np.uint32(case), REWARD]
        while True:  # Where the observations are many, they come in several parts.
            self.read_notes()
            outcomes.bounds[1] = self.side_information.tell(arm, reward, self.reward(0.0, 0))
            learned = hooks.learn()
            outcomes.reward[0] = cases.pooled = 0.0
            if not (learned and cases.waiting):
                return learned

    @inline
    def read_notes(self) -> None:
        """Pass the waiting cases to its frequencies or, while that has room, side information."""
        cases = self.cases
        while cases.waiting and not self.side_information.is_full():
            case, times = cases.take()
            first, last = cases.span(case)
            for note in range(np.uint32(first), np.uint32(last)):
                if self.notes_observations:
                    self.side_information.see(cases.notes[note], cases.rewards[note], times)
                else:
                    self.frequencies.counts[np.uint32(cases.notes[note])] += times

    @outline
    def try_every_arm(self, recent: RecentRounds, rival: Ints, seat: int, until: int) -> None:
        """Work out each arm's reward against the rival's plan, for full feedback or the oracle."""
        oracle, known = self.hooks.fleet.oracle, self.side_information
        for played in range(known.tried, until):
            started = int(recent.starters[played % AHEAD] == seat)
            finals, oracle.count = known.finals[planned(rival, played)], 0
            for arm in range(self.tree.arms):
                theirs, mine = finals[arm, started, 0], finals[arm, started, 1]
                reward = self.reward(utility(self.stake, self.spite, mine, theirs), mine)
                if known.rule == FULL:
                    known.told.reward[arm] = reward + (
                        known.told.reward[arm] if known.pooled else 0
                    )
                if oracle.chance:
                    oracle.arms[np.uint32(oracle.count)] = arm
                    oracle.reward[np.uint32(oracle.count)] = reward
                    oracle.count += self.stream.uniform() < oracle.chance
            known.pooled += 1
        known.tried = until

    @inline
    def save_checkpoint(self, checkpoint: int) -> None:
        cases, frequencies = self.cases, self.frequencies
        for row in range(len(cases.tally)):
            cases.history[row, checkpoint] = cases.tally[row]
        if self.hooks.on_bid:
            self.read_notes()
            for move in range(frequencies.used):
                frequencies.history[move, checkpoint] = frequencies.counts[move]
