"""`outbid run`."""

import contextlib
import functools
import gc
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from . import options
from .exit_status import played, resumable

if TYPE_CHECKING:
    from ..tournament import Results


def run(
    source: options.Source = "dollar-auction",
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The output folder.  [default: results/NAME]"),
    ] = None,
    rounds: options.Rounds = None,
    repetitions: options.Repetitions = None,
    seed: options.Seed = None,
    self_play: options.SelfPlay = None,
    workers: options.Workers = None,
    agent: options.Agents = None,
    submissions: options.Submissions = None,
    trust_submissions: options.TrustSubmissions = False,
    fresh: options.Fresh = False,
    move_timeout: options.MoveTimeout = None,
    illegal_moves: Annotated[
        str | None, typer.Option(metavar="disqualify|pass", help="What an illegal move counts as.")
    ] = None,
    record: Annotated[
        bool | None, typer.Option(help="Store every move.  [default: in users' short matches]")
    ] = None,
    concurrency: Annotated[
        int | None, typer.Option(metavar="N", help="Matches at once, for agents that mostly wait.")
    ] = None,
    call_limit: Annotated[
        int | None, typer.Option(metavar="N", help="Stop after so many calls of users' agents.")
    ] = None,
    scheduler: options.Scheduler = None,
    until_settled: Annotated[
        bool, typer.Option("--until-settled", help="Add repetitions where they decide the order.")
    ] = False,
    most_repetitions: Annotated[
        int | None,
        typer.Option(metavar="N", help="The cap for --until-settled.  [default: 16 times as many]"),
    ] = None,
    rank_by: options.RankBy = "payoff",
    all_views: options.AllViews = False,
) -> None:
    """Play a tournament, print its leaderboard, and write its output folder."""
    with _lasting():
        import rich.console

        import outbid

        from ..leaderboards.measures import measure
        from ..tournament.store import locked

    given = options.given(rounds=rounds, repetitions=repetitions, seed=seed, self_play=self_play)
    given |= options.given(move_timeout=move_timeout, illegal_moves=illegal_moves)
    given |= options.given(trust_submissions=trust_submissions or None)
    given |= options.given(record=record, concurrency=concurrency, call_limit=call_limit)
    tournament = options.tournament(source, agent, submissions, **given)
    out = out or Path("results", Path(source).stem)
    by = measure(rank_by)
    play = tournament.run
    if until_settled or most_repetitions:
        play = functools.partial(outbid.settle, tournament, most_repetitions, rank_by)
        if by.rests_on:
            print(f"{by.title} has no interval, so {by.rests_on} is settled.", file=sys.stderr)
    command = shlex.join(["outbid", *sys.argv[1:]])
    with locked(out), resumable():
        last = _last_run(out)
        results = play(
            out=out,
            workers=workers,
            progress=True,
            scheduler=scheduler,
            command=command,
            fresh=fresh,
        )
        board = outbid.Leaderboard(results, rank_by, all_views=all_views)
        try:
            board.write(out)
        finally:
            rich.console.Console().print(board)
    print(f"{played(results.played)} The results are in {out}", file=sys.stderr)
    # A forgotten option can replace a whole class's report, so say how to get it back.
    if last and (absent := len(last.setup.entrants.keys() - results.setup.entrants.keys())):
        again = f"`outbid report --run {last.run}` on this folder shows it"
        print(f"This run lacks {absent:,} of the last one's entrants. {again}.", file=sys.stderr)
    if not results.matches:
        sys.exit("There is no leaderboard: too few entrants are left.")


@contextlib.contextmanager
def _lasting() -> Iterator[None]:
    """Keep the collector from going over what imports make, nearly all of which lasts."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def _last_run(out: Path) -> "Results | None":
    import outbid

    try:
        return outbid.Results(out)
    except outbid.InputError:  # There was none, or it did not finish.
        return None
