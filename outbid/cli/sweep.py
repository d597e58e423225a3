"""`outbid sweep`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from . import options
from .exit_status import present, resumable


def sweep(
    source: options.RequiredSource,
    settings: Annotated[
        list[str],
        typer.Argument(
            metavar="SETTING=VALUES...",
            help="One or two, such as budget=20,50,100 or elp.spite=0:1:0.25 (first:last:step).",
        ),
    ],
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The output folder.  [default: results/NAME-sweep]"),
    ] = None,
    agent: options.Agents = None,
    submissions: options.Submissions = None,
    trust_submissions: options.TrustSubmissions = False,
    fresh: options.Fresh = False,
    rounds: options.Rounds = None,
    repetitions: options.Repetitions = None,
    seed: options.Seed = None,
    self_play: options.SelfPlay = None,
    move_timeout: options.MoveTimeout = None,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    charts: options.Charts = options.Picture.SVG,
) -> None:
    """Play a tournament for each value of a setting, or each pair of values of two."""
    import outbid

    from ..core.settings import plain_key
    from .assignments import assignments, values

    grid = {name: values(name, text) for name, text in assignments(settings).items()}
    given = options.given(rounds=rounds, repetitions=repetitions, seed=seed)
    given |= options.given(self_play=self_play, move_timeout=move_timeout)
    given |= options.given(trust_submissions=trust_submissions or None)
    for name in grid:
        if (key := plain_key(name)) in given:
            raise outbid.InputError(f"{name} is swept, so leave out --{key.replace('_', '-')}")
    tournament = options.tournament(source, agent, submissions, **given)
    out = out or Path("results", f"{Path(source).stem}-sweep")
    with resumable():
        study = outbid.sweep(
            tournament,
            grid,
            out=out,
            workers=workers,
            progress=True,
            scheduler=scheduler,
            fresh=fresh,
        )
    present(study, out, charts, study.played)
    if study.table["score"].isna().all():
        sys.exit("There are no scores: too few entrants are left.")
