"""`outbid evolve`."""

from pathlib import Path
from typing import Annotated

import typer

from .exit_status import present
from .options import Charts, Picture, Run, Seed, Without, given


def evolve(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A run's output folder.")],
    population: Annotated[
        int | None, typer.Option(metavar="N", help="Members in the Moran process.  [default: 100]")
    ] = None,
    selection: Annotated[
        float | None,
        typer.Option(
            metavar="S", help="Fitness is exp(S × payoff / the payoffs' range).  [default: 1]"
        ),
    ] = None,
    generations: Annotated[
        int | None, typer.Option(metavar="N", help="How long to evolve.  [default: 200]")
    ] = None,
    runs: Annotated[
        int | None, typer.Option(metavar="N", help="Runs of the Moran process.  [default: 100]")
    ] = None,
    seed: Seed = None,
    start: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=WEIGHT", help="An entrant's weight at first, else 1. Repeatable."
        ),
    ] = None,
    without: Without = None,
    run: Run = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where to write.  [default: DIR/evolution]")
    ] = None,
    charts: Charts = Picture.SVG,
) -> None:
    """Evolve a population on stored payoffs, by replicator dynamics and the Moran process."""
    import outbid

    from .assignments import assignments

    board = outbid.Leaderboard(outbid.Results(folder, run), without=without or ())
    settings = given(
        population=population, selection=selection, generations=generations, runs=runs, seed=seed
    )
    evolution = outbid.evolve(board, start=assignments(start or ()), **settings)
    present(evolution, out or folder / "evolution", charts)
