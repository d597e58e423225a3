"""A match between a person and an agent, and what O'Neill would have done in it."""

import os
import secrets
from collections.abc import Sequence
from pathlib import Path

from ..agents import MetaStrategy, entrant
from ..agents.faults import FaultError
from ..agents.oneill import ONeill
from ..agents.plugins.python_agents import BiddingFunction
from ..agents.registry import AgentLike
from ..scenarios import DollarAuction, InputError
from ..scenarios.auction.solution import subgame_perfect
from ..tournament import AuctionMatch
from .logs import Decision, new_log
from .person import Person

MOST_ROUNDS = 100_000
_NAME = "you"
_DIFFERENCES_SHOWN = 12


def play(
    agent: AgentLike = "escalator",
    *,
    stake: int = 20,
    budget: int = 50,
    rounds: int = 10,
    seed: int | None = None,
    log: str | os.PathLike[str] | None = None,
) -> Path | None:
    """Bid against an agent from the keyboard. Returns the log, unless nothing was decided."""
    game, rival, person = DollarAuction(stake=stake, budget=budget), entrant(agent), Person()
    if not 1 <= rounds <= MOST_ROUNDS:
        raise InputError(f"rounds must be from 1 to {MOST_ROUNDS:,}, not {rounds:,}")
    seed = secrets.randbelow(1_000_000) if seed is None else seed
    profits: list[tuple[int, ...]] = []
    try:
        with (
            new_log(None if log is None else Path(log)) as person.log,
            AuctionMatch(
                game, [BiddingFunction(name=_NAME, code=person), rival], rounds, seed
            ) as match,
        ):
            print(f"You are bidding against {rival.name}, with seed {seed}.")
            print(f"In each round the higher bid wins {stake}, and you both pay your last bid.")
            print(f"Bids are whole numbers, up to a budget of {budget} in each round.")
            while match.round < rounds:
                _play_round(match, person, profits)
    except KeyboardInterrupt:
        print(f"\n\nStopped. Round {len(profits) + 1} does not count towards the totals.")
    except FaultError as error:
        if error.fault.entrant == _NAME and error.__cause__:
            raise error.__cause__ from None
        kept = f". Your decisions are in {person.log.name}" if person.decisions else ""
        raise InputError(f"{error}{kept}") from None
    if profits:
        yours, theirs = map(sum, zip(*profits, strict=True))
        print(f"\nAfter {len(profits)} of {rounds} rounds: you {yours:+}, {rival.name} {theirs:+}.")
        print(_in_your_seat(game, rival, rounds, seed, len(profits)))
    if not person.decisions:
        return None
    print(*_at_your_decisions(game, person.decisions), sep="\n")
    print(f"\nYour decisions are in {person.log.name}, which `outbid fit` reads.")
    return Path(person.log.name)


def _play_round(match: AuctionMatch, person: Person, profits: list[tuple[int, ...]]) -> None:
    total = round(match.payoffs()[0] * match.round)
    print(f"\nRound {match.round + 1} of {match.rounds}. Your total is {total:+}.")
    auction = match.advance(1).auction
    profits.append(auction.profits)
    mine, theirs = auction.bids
    person.wins += mine > theirs
    if mine > theirs:
        passes = "Your opponent passes. " * (mine < match.game.budget)
        outcome = f"{passes}You win with a bid of {mine}"
    elif theirs == match.game.budget:
        outcome = f"Your opponent bids {theirs}, which you can't top, and wins"
    else:
        outcome = f"Your opponent wins with a bid of {theirs}" if theirs else "Nobody bids"
    print(f"  {outcome}: you {auction.profits[0]:+}, your opponent {auction.profits[1]:+}.")


def _in_your_seat(
    game: DollarAuction, rival: MetaStrategy, rounds: int, seed: int, played: int
) -> str:
    try:
        # Seeds follow names, so under the person's name it meets the same tosses of the coin.
        with AuctionMatch(game, [ONeill(name=_NAME), rival], rounds, seed) as match:
            own, other = (round(mean * played) for mean in match.advance(played).payoffs())
    except FaultError as error:
        return f"O'Neill could not play in your seat, as the agent failed: {error.fault.message!r}"
    return f"In your seat, O'Neill would have made {own:+}, and {rival.name} {other:+}."


def _at_your_decisions(game: DollarAuction, decisions: Sequence[Decision]) -> list[str]:
    answers = subgame_perfect(game)
    rows = []
    for each in decisions:
        answer = int(answers[each.mine, each.theirs])
        if answer != (each.bid or each.theirs):
            advice = answer if answer > each.theirs else "pass"
            rows.append((each.round, each.mine, each.theirs, each.bid or "pass", advice))
    agreed = len(decisions) - len(rows)
    lines = [f"\nO'Neill's solution agrees with {agreed} of your {len(decisions)} decisions."]
    if rows:
        shown = [("Round", "Your last", "To beat", "You", "O'Neill"), *rows[:_DIFFERENCES_SHOWN]]
        lines += ["".join(f"{cell!s:>11}" for cell in row) for row in shown]
    if len(rows) > _DIFFERENCES_SHOWN:
        lines.append(f"These are the first {_DIFFERENCES_SHOWN} of {len(rows)} differences.")
    return lines
