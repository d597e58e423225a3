"""`outbid fit`."""

from pathlib import Path
from typing import Annotated

import typer


def fit(
    logs: Annotated[list[Path], typer.Argument(metavar="LOG...", help="Logs of `outbid play`.")],
    name: Annotated[str, typer.Option(metavar="TEXT", help="The fitted entrant's.")] = "fitted",
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="Hold a setting fixed. Repeatable."),
    ] = None,
) -> None:
    """Fit the escalator to people's decisions, by maximum likelihood."""
    from .. import people
    from .assignments import one_each

    print(people.fit(*logs, name=name, fixed=one_each(settings)))
