"""The command line: a thin layer over the Python API.

Each command imports what it needs when it runs, so that `--help` and completion are instant.
"""

import atexit
import gc
import sqlite3
import sys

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
    main()


def main() -> None:
    """Exit with 0 for success, 2 for bad input and 1 for anything else."""
    try:
        app(prog_name="outbid")
    except (OSError, sqlite3.OperationalError) as error:
        _fail(str(error), 1)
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
