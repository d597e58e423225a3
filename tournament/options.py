"""A tournament's own settings."""

from typing import Annotated, Any, Literal

import pydantic

from ..agents import MetaStrategy
from ..agents.match_link import CallTerms
from ..agents.plugins.plugin import Plugin
from ..core.settings import Positive, Real, Settings, Share, Whole
from ..scenarios import InputError, Scenario
from .match import Rounds

MOST_RECORDED = 10_000_000


def _pair(edge: Any) -> Any:
    if not isinstance(edge, list | tuple) or len(edge) != 2:
        raise ValueError(f'each is a pair of names, as in [["elp", "oneill"]], not {edge!r:.80}')
    return edge


class Options(Settings):
    rounds: Rounds
    """In each match."""
    repetitions: Annotated[Whole, pydantic.Field(ge=1, le=1_000_000)]
    """How often each line-up meets."""
    line_ups: Annotated[Whole, pydantic.Field(ge=1, le=1_000_000)]
    """With three seats or more, all line-ups are played if there are at most this many."""
    seed: Whole = 1
    """With submissions, the default is a secret one, which the output folder keeps."""
    self_play: bool = False
    """Whether each entrant also meets copies of itself."""
    stop_chance: Share = 0.0
    """The chance that a match ends after each round. It still ends at `rounds`."""
    edges: tuple[Annotated[tuple[str, str], pydantic.BeforeValidator(_pair)], ...] | None = None
    """If given, only entrants that are joined by an edge meet."""
    move_timeout: Positive = 10.0
    """Seconds, for one call of a plug-in."""
    memory_limit: Annotated[Whole, pydantic.Field(ge=300)] = 2_000
    """Megabytes, for the process of one plug-in."""
    illegal_moves: Literal["disqualify", "pass"] = "disqualify"
    trust_submissions: bool = False
    """Whether submissions run without the sandbox."""
    record: bool | None = None
    """Whether every move is stored. By default it is in short matches with a user's agent."""
    concurrency: Annotated[Whole, pydantic.Field(ge=1, le=256)] | None = None
    """How many matches may be under way at once, whatever the cores."""
    call_limit: Annotated[Whole, pydantic.Field(ge=1, le=100_000_000)] | None = None
    """How often, in all, users' agents may be asked for a move."""
    retry_for: Annotated[Real, pydantic.Field(ge=0, le=86_400)] = CallTerms().retry_for
    """Seconds of waiting, after which an agent that is still unavailable stops the run."""

    @classmethod
    def of(cls, scenario: Scenario, given: dict[str, Any]) -> "Options":
        """The given options, with the scenario's own lengths where there are none."""
        given = dict(given)
        if (graph := given.pop("graph", None)) is not None:
            if not callable(getattr(graph, "edges", None)):
                raise InputError("graph must be a networkx graph; in a file, give `edges`")
            given["edges"] = [(str(first), str(second)) for first, second in graph.edges()]
        sizes = {key: getattr(scenario, key) for key in ("rounds", "repetitions", "line_ups")}
        options = cls(**sizes | given)
        if options.record and not scenario.has_moves:
            raise InputError("record is for auctions, since only they have moves to keep")
        if options.record and options.rounds > MOST_RECORDED:
            raise InputError(f"a recorded match has up to {MOST_RECORDED:,} rounds")
        return options

    def applied_to(self, agent: MetaStrategy) -> MetaStrategy:
        """An entrant as it plays under these options."""
        if not isinstance(agent, Plugin):
            return agent
        return agent.model_copy(update={"lenient": self.illegal_moves == "pass"})
