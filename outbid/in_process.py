"""The guard for features that run an entrant's code in the caller's own process."""

from .agents import MetaStrategy
from .agents.plugins.plugin import Plugin
from .scenarios import InputError


def refuse_isolated(agent: MetaStrategy) -> None:
    """Only a tournament's worker can keep an entrant apart, so elsewhere it must not run."""
    if isinstance(agent, Plugin) and agent.isolated:
        raise InputError(
            f"{agent.name} is isolated, but here its code would run in your own process: "
            "if you trust it, enter it without `isolated`"
        )
