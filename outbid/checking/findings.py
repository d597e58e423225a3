"""What a check has to say."""

import dataclasses
from collections.abc import Iterator
from typing import Literal, NamedTuple

from ..agents.faults import Kind
from ..core.errors import printable


class Finding(NamedTuple):
    entrant: str
    kind: Kind | Literal["randomness", "leak", "slow", "passive", "stopped"]
    message: str
    """It begins with the agent's file and line, where those are known."""
    printed: str = ""
    """The last lines that the agent printed before a fault."""

    @property
    def is_warning(self) -> bool:
        return self.kind in ("slow", "passive")

    def __str__(self) -> str:
        lines = [f"{'warning' if self.is_warning else 'error'} ({self.kind}): {self.message}"]
        if self.printed:
            lines += ["  It last printed:", *(f"  | {each}" for each in self.printed.splitlines())]
        return "\n".join(f"  {printable(line)}" for line in lines)


@dataclasses.dataclass(frozen=True, repr=False)
class Findings:
    """The findings on one agent or several. It is true if none of them is an error."""

    played: dict[str, list[str]]
    """By entrant, a few words on each game that it got through."""
    findings: list[Finding]
    files: dict[str, str] = dataclasses.field(default_factory=dict)
    """For each submission, the file that was taken for its agent."""

    @property
    def faulty(self) -> set[str]:
        """The entrants with an error."""
        return {each.entrant for each in self if not each.is_warning}

    @property
    def ok(self) -> bool:
        return not self.faulty

    def assert_ok(self) -> None:
        """Fail a test, with the whole explanation, if any agent has an error."""
        __tracebackhide__ = True
        if not self.ok:
            raise AssertionError(str(self))

    def __bool__(self) -> bool:
        return self.ok

    def __iter__(self) -> Iterator[Finding]:
        return iter(self.findings)

    def __repr__(self) -> str:
        lines, faulty = [], self.faulty
        for name, games in self.played.items():
            verdict, file = "FAILED" if name in faulty else "ok", self.files.get(name)
            details = "; ".join(filter(None, [file, *games * (name not in faulty)]))
            lines.append(printable(f"{name}: {verdict}" + f" ({details})" * bool(details)))
            lines += [str(each) for each in self if each.entrant == name]
        return "\n".join(lines)


def duration(seconds: float) -> str:
    units = {"days": 86_400, "hours": 3_600, "minutes": 60, "s": 1, "ms": 1e-3}
    unit, size = next((each for each in units.items() if seconds >= 2 * each[1]), ("µs", 1e-6))
    return f"{seconds / size:,.{int(seconds < 10 * size)}f} {unit}"
