"""Settings on the command line: `stake=20`, `stake=10,20,40` and `elp.spite=0:1:0.25`."""

import decimal
import re
import tomllib
from collections.abc import Iterable
from typing import Any

from ..scenarios import InputError

_NUMBER = r"\s*([-+]?(?:\d[\d_]*\.?\d*|\.\d+)(?:[eE][-+]?\d{1,2})?)\s*"
_MOST_VALUES = 1_000


def assignments(words: Iterable[str]) -> dict[str, str]:
    """The text that each NAME=TEXT gives its name. A name may itself hold an equals sign."""
    given: dict[str, str] = {}
    for word in words:
        name, _, text = map(str.strip, word.rpartition("="))
        if not name or not text:
            raise InputError(f"write {word!r} as NAME=VALUE, with no spaces")
        if name in given:
            raise InputError(f"{name} is given twice")
        given[name] = text
    return given


def one_each(words: Iterable[str] | None) -> dict[str, Any]:
    """The one value that each NAME=VALUE gives its name."""
    return {name: value(text) for name, text in assignments(words or ()).items()}


def value(text: str) -> Any:
    """A value as in a tournament file, except that text needs no quotes."""
    if re.fullmatch(_NUMBER, text):
        number = decimal.Decimal(text)
        return float(number) if re.search("[.eE]", text) else int(number)
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    if not text.startswith(("[", '"', "'")):
        return text
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        raise InputError(f"{text} is not a list or a quoted text as TOML writes them") from None


def values(name: str, text: str) -> list[Any]:
    """A list with commas, in which FIRST:LAST:STEP stands for a range with both its ends."""
    items = [""]
    for part in text.split(","):
        items[-1] += part
        # A comma within brackets, as in ladder(1,1,20), belongs to its value.
        inside = sum(map(items[-1].count, "([")) > sum(map(items[-1].count, ")]"))
        items[-1:] = [f"{items[-1]},"] if inside else [items[-1].strip(), ""]
    if items.pop() or not all(items):
        raise InputError(f"{name}: {text} has an empty value or an open bracket")
    return [each for item in items for each in _expanded(name, item)]


def span_or_values(name: str, text: str) -> tuple[float, float] | list[Any]:
    """The ends of LEAST:GREATEST, or else a list."""
    if span := re.fullmatch(rf"{_NUMBER}:{_NUMBER}", text.replace("..", ":")):
        return value(span[1]), value(span[2])
    return values(name, text)


def _expanded(name: str, item: str) -> list[Any]:
    if not (span := re.fullmatch(f"{_NUMBER}:{_NUMBER}:{_NUMBER}", item)):
        if re.fullmatch(rf"{_NUMBER}(:|\.\.+|-){_NUMBER}", item):
            raise InputError(f"{name}: write the range {item} as FIRST:LAST:STEP, as in 0:1:0.25")
        return [value(item)]
    first, last, step = map(decimal.Decimal, span.groups())
    if not step or not 0 <= (steps := (last - first) / step) < _MOST_VALUES:
        raise InputError(
            f"{name}: the step in {item} must lead from the first value to the last, "
            f"in up to {_MOST_VALUES:,} values"
        )
    kind = float if re.search("[.eE]", item) else int
    return [kind(first + index * step) for index in range(int(steps) + 1)]
