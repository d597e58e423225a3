"""`outbid report`."""

import enum
import hashlib
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from .options import AllViews, Picture, RankBy, Run, Without


class Format(enum.StrEnum):
    MARKDOWN = "markdown"
    LATEX = "latex"
    JSON = "json"


def report(
    folders: Annotated[
        list[Path],
        typer.Argument(metavar="DIR...", help="An output folder, or several to combine."),
    ],
    rank_by: RankBy = "payoff",
    all_views: AllViews = False,
    without: Without = None,
    missed: Annotated[
        str,
        typer.Option(
            metavar="unranked|zero|skipped",
            help="With several folders: what one in which an entrant has no score counts as.",
        ),
    ] = "unranked",
    bids: Annotated[bool, typer.Option("--bids", help="Write bids.csv, however long.")] = False,
    run: Run = None,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="Where to write.  [default: DIR, or results/overall for several; "
            "a folder within that for --without or --run]",
        ),
    ] = None,
    form: Annotated[
        Format | None, typer.Option("--format", help="Print the tables in this format.")
    ] = None,
    charts: Annotated[
        Picture | None,
        typer.Option(case_sensitive=False, help="Also save the charts, in the folder charts/."),
    ] = None,
) -> None:
    """Rebuild the tables and the report from stored results, playing nothing."""
    import rich.console

    import outbid

    from ..leaderboards import stale_files
    from ..leaderboards.report import Gallery

    board: outbid.Leaderboard | outbid.CombinedBoard
    if len(folders) == 1:
        board = outbid.Leaderboard(
            outbid.Results(folders[0], run), rank_by, without or (), all_views
        )
        home = folders[0] / f"run-{run}" if run else folders[0]
    else:
        if charts:
            raise outbid.InputError(
                "--charts needs a single folder: a combined board has no charts"
            )
        if run:
            raise outbid.InputError("--run needs a single folder, since each numbers its own runs")
        results = {name: outbid.Results(folder) for name, folder in _named(folders).items()}
        board = outbid.CombinedBoard(results, rank_by, without or (), missed)
        home = Path("results/overall")
    is_aside = bool(board.without) and not out
    out = out or (home / _without(board.without) if is_aside else home)
    try:
        files = (
            board.write(out, bids) if isinstance(board, outbid.Leaderboard) else board.write(out)
        )
        if isinstance(board, outbid.Leaderboard):
            pictures = Gallery(board).save(out / "charts", charts) if charts else []
            # These would outlast the next board that is written to the folder around them.
            around, extras = (home, files + pictures) if is_aside else (out, pictures)
            if extras:
                stale_files.keep_only(board.results, around, extras)
    finally:
        if form:
            print(getattr(board, f"to_{form}")(), end="")
        else:
            rich.console.Console().print(board)
    print(f"The files are in {out}", file=sys.stderr)
    if board.ranked.empty:
        sys.exit("There is no leaderboard: too few entrants are left.")


def _named(folders: list[Path]) -> dict[str, Path]:
    """Each folder by its name or, if two have the same, by as much of its path as differs."""
    from ..scenarios import InputError

    paths = [folder.resolve() for folder in folders]
    for folder, path in zip(folders, paths, strict=True):
        if paths.count(path) > 1:
            raise InputError(f"the folder {folder} is given twice")
    names = [path.name for path in paths]
    if len(set(names)) < len(names):
        names = [os.path.relpath(path, os.path.commonpath(paths)) for path in paths]
    return dict(zip(names, folders, strict=True))


def _without(names: list[str]) -> str:
    """A folder's name that is safe on any system, and differs for each set of entrants."""
    from ..leaderboards.files import slug

    slugs = [slug(each.lower()) for each in names]
    name = "without-" + "+".join(slugs)
    if slugs == names and name.isascii() and len(name) <= 60:
        return name
    return f"{name[:50]}-{hashlib.sha256(ascii(names).encode()).hexdigest()[:8]}"
