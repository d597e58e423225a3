"""`outbid export`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..core.errors import first_few
from .options import Run, Without

if TYPE_CHECKING:
    from ..normal_form import NormalForm

_NAMES_SHOWN = 30


def export(
    source: Annotated[
        str,
        typer.Argument(
            metavar="SOURCE",
            help="A run's folder, for its payoff table. Or a tournament file or a preset, for the "
            "game between two entrants' arms.",
        ),
    ],
    out: Annotated[
        Path,
        typer.Argument(metavar="FILE", help="A .nfg for Gambit and OpenSpiel, a .npz for Nashpy."),
    ],
    between: Annotated[
        tuple[str, str] | None,
        typer.Option(
            metavar="ROW COLUMN", help="Whose arms and spite.  [default: the file's two entrants]"
        ),
    ] = None,
    labels: Annotated[
        bool, typer.Option("--labels", help="Name the strategies in a .nfg, for Gambit only.")
    ] = False,
    utility: Annotated[
        bool, typer.Option("--utility", help="Count spite in a run's payoff table.")
    ] = False,
    without: Without = None,
    run: Run = None,
) -> None:
    """Write a two-player game for Gambit, OpenSpiel or Nashpy."""
    import outbid

    from ..normal_form import NormalForm

    if Path(source).is_dir():
        if between:
            raise outbid.InputError(f"--between needs a file or a preset, and {source} is a folder")
        board = outbid.Leaderboard(outbid.Results(source, run), without=without or ())
        game = NormalForm.of_results(board, utility)
    elif without or run:
        raise outbid.InputError(f"--without and --run need a run's folder, and {source} is none")
    else:
        game = _arm_game(source, between)
    game.write(out, labels)
    print(f"Wrote {out}. The strategies, in order:")
    for player, names in zip(game.players, game.strategies, strict=True):
        print(f"  {player}: {first_few(names, _NAMES_SHOWN)}")


def _arm_game(source: str, between: tuple[str, str] | None) -> "NormalForm":
    from ..agents.faults import FaultError
    from ..core.errors import InputError, unknown
    from ..normal_form import NormalForm
    from ..tournament import TournamentFile

    file = TournamentFile.read(source)
    NormalForm.check(file.scenario)
    entrants = {each.name: each for each in file.entrants}
    if not entrants:
        raise InputError(f"{source}: it has no entrants, whose arms would make the game")
    names = between or tuple(entrants)
    if len(names) != 2:
        raise InputError(f"{source}: give --between and two of {', '.join(entrants)}")
    for name in names:
        if name not in entrants:
            raise InputError(f"{source}: {unknown('entrant', name, entrants)}")
    try:
        return NormalForm.of_arms(file.scenario, entrants[names[0]], entrants[names[1]])
    except FaultError as error:
        raise InputError(f"{source}: {error}") from None
