"""The options that several commands share."""

import enum
import functools
import glob
import importlib.util
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from ..tournament import Tournament


class Picture(enum.StrEnum):
    SVG = "svg"
    PNG = "png"
    PDF = "pdf"


def _sources(typed: str) -> list[str]:
    """For shell completion, which can't wait for the package's layers to be imported."""
    layer = importlib.util.find_spec("outbid.scenarios")
    presets = Path(str(layer and layer.origin)).with_name("presets").glob("*.toml")
    files = glob.glob(f"{glob.escape(typed)}*.toml") + glob.glob(f"{glob.escape(typed)}*/")  # noqa: PTH207
    return sorted(name for name in [*(p.stem for p in presets), *files] if name.startswith(typed))


_source = functools.partial(
    typer.Argument, help="A tournament file, or a preset's name.", autocompletion=_sources
)
Source = Annotated[str, _source(metavar="[FILE or PRESET]")]
RequiredSource = Annotated[str, _source(metavar="FILE or PRESET")]
RankBy = Annotated[
    str,
    typer.Option(
        metavar="MEASURE",
        help="payoff, utility, worst, regret, win-rate, elo, nash-average, alpha-rank or lottery.",
    ),
]
AllViews = Annotated[bool, typer.Option("--all-views", help="Also show Elo and the other ratings.")]
Charts = Annotated[Picture, typer.Option(case_sensitive=False, help="The format of the charts.")]
Rounds = Annotated[int | None, typer.Option(metavar="N", help="Rounds in each match.")]
Repetitions = Annotated[int | None, typer.Option(metavar="N", help="How often each line-up meets.")]
Seed = Annotated[
    int | None,
    typer.Option(metavar="N", help="The random seed.  [default: 1; secret in a class's run]"),
]
Workers = Annotated[
    int | None, typer.Option(metavar="N", help="Matches at once.  [default: one per core]")
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Play on this Dask scheduler's cluster.")
]
Agent = Annotated[
    str, typer.Argument(metavar="AGENT", help="A built-in, a file, or file.py:Class.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Agents = Annotated[
    list[str] | None,
    typer.Option(metavar="PATH", help="Enter an agent's file, or a built-in. Repeatable."),
]
Submissions = Annotated[
    Path | None,
    typer.Option(metavar="PATH", help="Enter every agent in a folder or a .zip, sandboxed."),
]
TrustSubmissions = Annotated[
    bool, typer.Option("--trust-submissions", help="Run submissions without the sandbox.")
]
Fresh = Annotated[
    bool, typer.Option("--fresh", help="Play every match again. Earlier runs stay in the store.")
]
SelfPlay = Annotated[bool | None, typer.Option(help="Whether each entrant also meets itself.")]
AgentSettings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="A setting of the agent. Repeatable."),
]
Run = Annotated[
    int | None,
    typer.Option(metavar="N", min=1, max=10**9, help="An earlier run.  [default: the last]"),
]
Without = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="Leave out an entrant and its matches. Repeatable."),
]
MoveTimeout = Annotated[
    float | None, typer.Option(metavar="SECONDS", help="For one call of a plug-in.")
]


def given(**options: Any) -> dict[str, Any]:
    return {key: value for key, value in options.items() if value is not None}


def tournament(
    source: str, agents: list[str] | None, submissions: Path | None, **options: Any
) -> "Tournament":
    """That of a file or a preset, with the command line's entrants and options."""
    import outbid

    file = outbid.tournament.TournamentFile.read(source)
    extra = [outbid.entrant(each) for each in agents or []]
    if submissions:
        taken = frozenset(each.name for each in [*file.entrants, *extra])
        extra += outbid.submissions(submissions, taken)
    return file.tournament(*extra, **options)
