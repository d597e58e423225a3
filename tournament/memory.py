"""Whether a tournament's matches fit in this machine's memory, and how many at once."""

from ..agents.plugins.plugin import Plugin
from ..core import machine
from ..scenarios import InputError
from .jobs import Plan

_PROCESS = 250_000_000
"""Bytes that a process takes before it seats a match."""


def workers_that_fit(plan: Plan) -> int:
    """Raises InputError if not even one match does."""
    plugins = [each for each in plan.roster.values() if isinstance(each, Plugin)]
    seats = plan.game.seats_for(len(plan.roster))
    size, setting = plan.game.match_bytes(seats, plan.rounds, bool(plugins or plan.record))
    need = f"a match needs about {size / 1e9:,.1f} GB"
    if size > (room := min(machine.memory() - _PROCESS, machine.address_space())) and setting:
        raise InputError(
            f"{need} of memory, and this machine allows {max(room, 0) / 1e9:,.1f}; lower {setting}"
        )
    if size > 1e6 * plan.memory_limit and not all(each.isolated for each in plugins):
        raise InputError(
            f"{need} in your agent's process; lower {setting}, or raise memory_limit from "
            f"{plan.memory_limit:,} MB"
        )
    processes = 1 + min(len(plugins), seats)
    return max(1, (machine.memory() - _PROCESS) // (size + processes * _PROCESS))
