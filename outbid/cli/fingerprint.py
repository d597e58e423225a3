"""`outbid fingerprint`."""

from pathlib import Path
from typing import Annotated

import typer

from . import options
from .exit_status import present, resumable


def fingerprint(
    agent: options.Agent,
    game: Annotated[
        str | None,
        typer.Option(
            metavar="FILE or PRESET",
            help="Use this tournament's game and rounds.  [default: the auction, 1,000 rounds]",
        ),
    ] = None,
    settings: options.AgentSettings = None,
    size: Annotated[
        int | None,
        typer.Option(metavar="N", help="Probes along each side.  [default: 8, or 5 in a network]"),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="The output folder.  [default: results/NAME[-GAME]-fingerprint]"
        ),
    ] = None,
    rounds: options.Rounds = None,
    repetitions: options.Repetitions = None,
    seed: options.Seed = None,
    move_timeout: options.MoveTimeout = None,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    fresh: options.Fresh = False,
    charts: options.Charts = options.Picture.SVG,
) -> None:
    """Map an agent's payoff against a grid of probing opponents."""
    import outbid

    from ..leaderboards.files import slug
    from .assignments import one_each

    entrant = outbid.entrant(agent, **one_each(settings))
    words = slug(entrant.name), slug(Path(game or "").stem), "fingerprint"
    out = out or Path("results", "-".join(filter(None, words)))
    given = options.given(
        rounds=rounds, repetitions=repetitions, seed=seed, move_timeout=move_timeout
    )
    with resumable():
        study = outbid.fingerprint(
            entrant,
            game,
            size=size,
            out=out,
            workers=workers,
            progress=True,
            scheduler=scheduler,
            fresh=fresh,
            **given,
        )
    present(study, out, charts, study.results.played)
