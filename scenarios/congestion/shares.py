"""Each entrant's part of a network's demand."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from ...core.errors import InputError, unknown

_SLACK = Fraction(2, 1000)
"""Three shares of 0.333 make a whole."""


def _exact(share: float) -> Fraction:
    return Fraction(share).limit_denominator(10**9)


def read_shares(given: Any) -> dict[str, float] | None:
    if given is None:
        return None
    if not isinstance(given, Mapping):
        raise ValueError(f"write them as {{ fleet = 0.2, people = 0.8 }}, not {given!r:.60}")
    for name, share in given.items():
        if isinstance(share, bool) or not isinstance(share, int | float) or not 0 <= share <= 1:
            raise ValueError(f"{name!r} needs a number from 0 to 1, such as 0.2, not {share!r:.60}")
    if (total := sum(map(_exact, given.values()))) > 1 + _SLACK:
        raise ValueError(f"they add up to {float(total):g}, which is more than 1")
    return {str(name).strip(): float(share) for name, share in given.items()} or None


def check_roster(shares: Mapping[str, float], names: Sequence[str]) -> None:
    """Raises InputError unless the shares divide the whole demand among these entrants."""
    for name in shares:
        if name not in names:
            raise InputError(f"shares: {unknown('entrant', name, names)}")
    total, others = sum(map(_exact, shares.values())), [n for n in names if n not in shares]
    if not others and total < 1 - _SLACK:
        raise InputError(f"shares: they add up to {float(total):g}, and no entrant takes the rest")
    if others and total >= 1:
        raise InputError(f"shares: they leave nothing for {others[0]!r}; give it a share, or 0")


def parts(shares: Mapping[str, float], names: Sequence[str]) -> tuple[Fraction, ...]:
    """Each seat's share. Those that have none split the rest, and all are scaled to sum to 1."""
    rest = max(1 - sum(map(_exact, shares.values())), Fraction(0))
    others = sum(name not in shares for name in names)
    wanted = [_exact(shares[name]) if name in shares else rest / others for name in names]
    return tuple(Fraction(each / (sum(wanted) or 1)) for each in wanted)


def with_shares(
    shares: Mapping[str, float], names: Sequence[str], changes: Mapping[str, Any]
) -> dict[str, float]:
    """Every entrant's share, with some set anew. The others keep their proportions."""
    try:
        given = read_shares(changes) or {}
    except ValueError as error:
        raise InputError(f"shares: {error}") from None
    others = [name for name in names if name not in given]
    before = dict(zip(names, parts(shares, names), strict=True))
    held = sum(before[name] for name in others)
    kept = [before[name] / held if held else Fraction(1, len(others)) for name in others]
    rest = max(1 - sum(map(_exact, given.values())), Fraction(0))
    return given | {name: float(rest * part) for name, part in zip(others, kept, strict=True)}
