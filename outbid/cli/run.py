"""`outbid run`."""

import functools
import glob
import importlib.util
import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer


def _sources(typed: str) -> list[str]:
    """For shell completion, which can't wait for the package's layers to be imported."""
    layer = importlib.util.find_spec("outbid.scenarios")
    presets = Path(str(layer and layer.origin)).with_name("presets").glob("*.toml")
    files = glob.glob(f"{glob.escape(typed)}*.toml") + glob.glob(f"{glob.escape(typed)}*/")  # noqa: PTH207
    return sorted(name for name in [*(p.stem for p in presets), *files] if name.startswith(typed))


Source = Annotated[
    str,
    typer.Argument(
        metavar="[FILE or PRESET]",
        help="A tournament file, or a preset's name.",
        autocompletion=_sources,
    ),
]
RankBy = Annotated[
    str,
    typer.Option(
        metavar="MEASURE",
        help="payoff, utility, regret, win-rate, elo, nash-average, alpha-rank or lottery.",
    ),
]


def run(
    source: Source = "dollar-auction",
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The output folder.  [default: results/NAME]"),
    ] = None,
    rounds: Annotated[int | None, typer.Option(metavar="N", help="Rounds in each match.")] = None,
    repetitions: Annotated[
        int | None, typer.Option(metavar="N", help="How often each line-up meets.")
    ] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="The random seed.")] = None,
    self_play: Annotated[
        bool | None, typer.Option(help="Whether each entrant also meets itself.")
    ] = None,
    workers: Annotated[
        int | None, typer.Option(metavar="N", help="Matches at once.  [default: one per core]")
    ] = None,
    agent: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH", help="Enter an agent's file, or a built-in. Repeatable."),
    ] = None,
    submissions: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Enter every agent in a folder, each in its own process."),
    ] = None,
    move_timeout: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="For one call of a plug-in.")
    ] = None,
    illegal_moves: Annotated[
        str | None, typer.Option(metavar="disqualify|pass", help="What an illegal move counts as.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Play on this Dask scheduler's cluster.")
    ] = None,
    until_settled: Annotated[
        bool, typer.Option("--until-settled", help="Add repetitions where they decide the order.")
    ] = False,
    most_repetitions: Annotated[
        int | None,
        typer.Option(metavar="N", help="The cap for --until-settled.  [default: 16 times as many]"),
    ] = None,
    rank_by: RankBy = "payoff",
) -> None:
    """Play a tournament, print its leaderboard, and write its output folder."""
    import rich.console

    import outbid
    from outbid.leaderboards.measures import measure
    from outbid.tournament.store import locked

    given: dict[str, object] = {
        "rounds": rounds,
        "repetitions": repetitions,
        "seed": seed,
        "self_play": self_play,
    }
    given |= {"move_timeout": move_timeout, "illegal_moves": illegal_moves}
    options = {key: value for key, value in given.items() if value is not None}
    file = outbid.tournament.TournamentFile.read(source)
    extra = [outbid.entrant(each) for each in agent or []]
    if submissions:
        taken = frozenset(each.name for each in [*file.entrants, *extra])
        extra += outbid.submissions(submissions, taken)
    tournament = file.tournament(*extra, **options)
    out = out or Path("results", Path(source).stem)
    measure(rank_by)
    play = tournament.run
    if until_settled or most_repetitions:
        play = functools.partial(outbid.settle, tournament, most_repetitions)
    with locked(out):
        command = shlex.join(["outbid", *sys.argv[1:]])
        try:
            results = play(
                out=out, workers=workers, progress=True, scheduler=scheduler, command=command
            )
        except KeyboardInterrupt:
            sys.exit("Stopped. Finished matches are kept, and the same command carries on.")
        board = outbid.Leaderboard(results, rank_by)
        board.write(out)
    rich.console.Console().print(board)
    print(f"Played {results.played:,} new matches. The results are in {out}", file=sys.stderr)
    if not results.matches:
        sys.exit("There is no leaderboard: too few entrants are left.")
