"""`outbid tune`."""

from typing import Annotated

import typer

from . import options


def tune(
    agent: options.Agent,
    ranges: Annotated[
        list[str],
        typer.Argument(
            metavar="SETTING=RANGE...",
            help="Such as rate=0.01:1 (least:greatest), or tuning=adaptive,paper.",
        ),
    ],
    game: Annotated[
        str, typer.Option(metavar="FILE or PRESET", help="The tournament in which it is scored.")
    ] = "dollar-auction",
    settings: options.AgentSettings = None,
    trials: Annotated[int, typer.Option(metavar="N", help="The most settings to try.")] = 50,
    as_json: options.Json = False,
    rounds: options.Rounds = None,
    repetitions: options.Repetitions = None,
    seed: options.Seed = None,
    move_timeout: options.MoveTimeout = None,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Search an agent's settings for its best score in a tournament."""
    import outbid

    from ..core.status import printing_status
    from .assignments import assignments, one_each, span_or_values

    spaces = {name: span_or_values(name, text) for name, text in assignments(ranges).items()}
    subject = outbid.entrant(agent, **one_each(settings)) if settings else agent
    given = options.given(
        rounds=rounds, repetitions=repetitions, seed=seed, move_timeout=move_timeout
    )
    with printing_status():
        found = outbid.tune(
            subject, spaces, game, trials=trials, workers=workers, scheduler=scheduler, **given
        )
    print(found.to_json() if as_json else found)
