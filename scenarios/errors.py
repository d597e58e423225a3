"""Bad input, reported as one message."""

import contextlib
import difflib
from collections.abc import Iterable, Iterator


class InputError(ValueError):
    """Something that the user gave can't be used. The message names the place and the cause."""


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    """The message for a name that isn't known, with the nearest one that is."""
    known = list(known)
    nearest = difflib.get_close_matches(name.lower(), known, n=1, cutoff=0.65)
    hint = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(known)}"
    return f"unknown {kind} {name!r}; {hint}"


@contextlib.contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed import of an optional package into the command that installs it."""
    try:
        yield
    except ImportError as error:
        command = f'pip install ".[{extra}]"'
        raise InputError(f"this needs {error.name}: in Outbid's folder, run {command}") from None
