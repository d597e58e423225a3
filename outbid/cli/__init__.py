"""The command line: a thin layer over the Python API.

Each command imports what it needs when it runs, so that `--help` and completion are instant.
"""

import atexit
import gc
import io
import sqlite3
import sys
from typing import Annotated

import typer

from . import (
    check,
    evolve,
    exploit,
    export,
    fingerprint,
    fit,
    listing,
    live,
    new,
    play,
    replay,
    report,
    reproduce,
    run,
    solve,
    sweep,
    tune,
)

app = typer.Typer(
    help="Fast tournaments between learning agents.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        import importlib.metadata

        print("outbid", importlib.metadata.version("outbid"))
        raise typer.Exit


_VERSION = typer.Option("--version", help="Print the version.", callback=_print_version)


@app.callback()
def _before_any_command(version: Annotated[bool, _VERSION] = False) -> None:
    pass


app.command()(run.run)
app.command()(report.report)
app.command()(check.check)
app.command()(new.new)
app.command()(replay.replay)
app.command()(live.live)
app.command()(solve.solve)
app.command()(export.export)
app.command()(reproduce.reproduce)
app.command()(evolve.evolve)
app.command()(sweep.sweep)
app.command()(fingerprint.fingerprint)
app.command()(exploit.exploit)
app.command()(tune.tune)
app.command()(play.play)
app.command()(fit.fit)
app.command("list")(listing.list_all)


def launch() -> None:
    """`main`, for a process that does nothing else."""
    # Imports make many lasting objects, which the collector would go over again and again.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # Windows would write redirected output in a code page that lacks most of our signs.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    main()


def main() -> None:
    """Exit with 0 for success, 2 for bad input and 1 for anything else."""
    try:
        app(prog_name="outbid")
    except (OSError, sqlite3.OperationalError) as error:
        _fail(str(error), 1)
    except MemoryError as error:
        _fail(f"the memory ran out. {error}", 1)
    except ValueError as error:
        from ..scenarios import InputError

        if not isinstance(error, InputError):
            raise
        _fail(str(error), 2)
    except Exception as error:
        from ..agents import RunStoppedError

        if not isinstance(error, RunStoppedError):
            raise
        _fail(str(error), 1)


def _fail(message: str, status: int) -> None:
    from ..core.errors import printable

    print("Error:", printable(message), file=sys.stderr)
    sys.exit(status)
