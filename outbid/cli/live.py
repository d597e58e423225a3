"""`outbid live`."""

from typing import Annotated

import typer

from .options import Source


def live(
    source: Source = "dollar-auction",
    agent: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH", help="Seat an agent's file, or a built-in. Repeatable."),
    ] = None,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Where to listen. The page has no password.")
    ] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65_535, help="0 takes any free port.")
    ] = 8765,
    browser: Annotated[bool, typer.Option(help="Whether to open the page.")] = True,
) -> None:
    """Watch one match in a dashboard, step by step."""
    from ..dashboard.menu import Menu
    from ..dashboard.server import serve

    serve(Menu.of(source, agent or []), host, port, browser)
