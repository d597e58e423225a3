"""A bidder who reads the terminal, and types."""

import re
import unicodedata
from typing import TextIO

from ..agents.plugins.views import View
from . import logs


class Person:
    """Asks for each bid, and logs it. To quit is to raise KeyboardInterrupt, as Ctrl-C does."""

    def __init__(self) -> None:
        self.log: TextIO
        self.decisions: list[logs.Decision] = []
        self.wins = 0

    def __call__(self, view: View) -> int | None:
        if not view.theirs and view.started:
            print("  You go first. If you pass and your opponent opens, you can still answer.")
        elif not view.theirs:
            print("  Your opponent does not open. If you pass too, nobody wins or pays.")
        else:
            cost = f"you lose your {view.mine}" if view.mine else "you pay nothing"
            print(f"  Your opponent bids {view.theirs}. If you pass, {cost}.")
        bid = _ask(view.theirs + 1, view.budget)
        decision = logs.Decision(
            view.round + 1, view.stake, view.budget, self.wins, view.mine, view.theirs, bid
        )
        logs.write(self.log, decision)
        self.decisions.append(decision)
        return bid


def _ask(least: int, budget: int) -> int | None:
    span = f"{least} to {budget}" if least < budget else f"{budget}"
    while True:
        try:
            typed = input(f"  Bid {span}, pass or quit: ")
        except EOFError:
            raise KeyboardInterrupt from None
        except UnicodeDecodeError:
            typed = ""
        answer = unicodedata.normalize("NFKC", typed).strip().casefold()
        if answer in ("q", "quit", "exit"):
            raise KeyboardInterrupt
        if answer in ("p", "pass"):
            return None
        number = re.fullmatch(r"(?:bid\s*)?\$?(\d{1,20})", answer)
        if not number:
            print(f"  Type a whole number such as {least}, or p to pass, or q to quit.")
        elif int(number[1]) < least:
            print(f"  That is too low: the least bid is {least}.")
        elif int(number[1]) > budget:
            print(f"  That is too high: your budget is {budget}.")
        else:
            return int(number[1])
