"""Bad input, reported as one message."""

import contextlib
import difflib
from collections.abc import Iterable, Iterator, Sequence


class InputError(ValueError):
    """Something that the user gave can't be used. The message names the place and the cause."""


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    """The message for a name that isn't known, with the nearest one that is."""
    folded = {each.lower(): each for each in known}
    nearest = difflib.get_close_matches(name.lower(), folded, n=1, cutoff=0.65)
    choices = ", ".join([*folded.values()][:30]) + ", ..." * (len(folded) > 30)
    hint = f"did you mean {folded[nearest[0]]!r}?" if nearest else f"choose from {choices}"
    return f"unknown {kind} {name!r}; {hint}"


def first_few(texts: Sequence[str], most: int, separator: str = ", ") -> str:
    """Such as "a, b and 3 more"."""
    return separator.join(texts[:most]) + f" and {len(texts) - most:,} more" * (len(texts) > most)


@contextlib.contextmanager
def at(place: str) -> Iterator[None]:
    """Begin the message of any bad input with where it is."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def printable(text: object) -> str:
    """Text with its control characters spelt out, so that it can't drive a terminal."""
    return "".join(each if each.isprintable() else repr(each)[1:-1] for each in str(text))


@contextlib.contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed import of an optional package into the command that installs it."""
    try:
        yield
    except ImportError as error:
        raise InputError(
            f'this needs {error.name}: run pip install ".[{extra}]" in a clone of Outbid, or '
            f'pip install "outbid[{extra}] @ git+URL" with the URL that you installed it from'
        ) from None
