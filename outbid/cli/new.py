"""`outbid new`."""

import enum
import importlib.resources
import shlex
from pathlib import Path
from typing import Annotated

import typer


class Template(enum.StrEnum):
    BID = "bid"
    ROUTE = "route"
    DRIVE = "drive"
    CLASS = "class"
    COMPILED = "compiled"
    AUCTION = "auction"
    NETWORK = "network"


_SUFFIXES = {"agent": ".py", "tournament": ".toml"}
_TEMPLATES = {"agent": list(Template)[:5], "tournament": list(Template)[5:]}


def new(
    words: Annotated[
        list[str],
        typer.Argument(
            metavar="[agent|tournament] PATH", help="A .py file is an agent, a .toml a tournament."
        ),
    ],
    kind: Annotated[
        Template | None,
        typer.Option(
            case_sensitive=False,
            help="An agent is a bid function (the default), a route or drive function, a class or "
            "compiled. A tournament is in an auction (the default) or a network.",
        ),
    ] = None,
) -> None:
    """Write a working agent or tournament file to start from. It never overwrites."""
    from ..scenarios import InputError

    what, path = _target(words, kind)
    if (kind := kind or _TEMPLATES[what][0]) not in _TEMPLATES[what]:
        raise InputError(f"--kind for this {what} is one of {', '.join(_TEMPLATES[what])}")
    template = importlib.resources.files("outbid") / "templates" / f"{kind}{_SUFFIXES[what]}.txt"
    if path.exists():
        raise InputError(f"{path} exists already, and was left as it is")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(template.read_bytes())
    except OSError as error:
        raise InputError(f"can't write {path}: {error.strerror}") from None
    command = "check" if what == "agent" else "run"
    print(f"Wrote {path}. Try it with: outbid {command} {shlex.quote(str(path))}")


def _target(words: list[str], kind: Template | None) -> tuple[str, Path]:
    """What to write, and where."""
    from ..scenarios import InputError

    if len(words) == 1 and words[0] in _SUFFIXES:
        words = [words[0], words[0]]
    *named, path = *words[:-1], Path(words[-1]).expanduser()
    by_suffix = [what for what, suffix in _SUFFIXES.items() if suffix == path.suffix.lower()]
    by_kind = [what for what, kinds in _TEMPLATES.items() if kind in kinds]
    what = next(iter([*map(str, named), *by_suffix, *by_kind]), "")
    if len(named) > 1 or what not in _SUFFIXES or not path.name:
        raise InputError("write `outbid new agent NAME.py` or `outbid new tournament NAME.toml`")
    if path.suffix and by_suffix != [what]:
        raise InputError(f"{path}: the {what}'s file must end in {_SUFFIXES[what]}")
    return what, path if path.suffix else path.with_suffix(_SUFFIXES[what])
