"""`outbid play`."""

from pathlib import Path
from typing import Annotated

import typer

from .options import AgentSettings


def play(
    agent: Annotated[
        str, typer.Argument(metavar="[AGENT]", help="A built-in, a file, or file.py:Class.")
    ] = "escalator",
    stake: Annotated[int, typer.Option(metavar="N", help="What the higher bid wins.")] = 20,
    budget: Annotated[int, typer.Option(metavar="N", help="The highest bid allowed.")] = 50,
    rounds: Annotated[int, typer.Option(metavar="N", help="How many auctions.")] = 10,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="[default: a new one, which is shown]")
    ] = None,
    log: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A new CSV file.  [default: the first free bids-N.csv]"),
    ] = None,
    settings: AgentSettings = None,
) -> None:
    """Bid against an agent yourself, and see what O'Neill would have done."""
    from .. import people
    from ..agents import entrant
    from .assignments import one_each

    rival = entrant(agent, **one_each(settings))
    people.play(rival, stake=stake, budget=budget, rounds=rounds, seed=seed, log=log)
