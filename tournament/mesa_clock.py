"""Keeping Mesa's clock and its data collector in step with a match's rounds.

Mesa 3.3 counts `steps`. Mesa 3.5 also has a `time`, and calls `step` from an event at each tick.
"""

from typing import Any

import mesa


def set_clock(model: mesa.Model, rounds: int) -> None:
    model.steps = rounds
    if hasattr(model, "time"):
        model.time = float(rounds)


def is_past_tick(model: mesa.Model, rounds: int) -> bool:
    """Whether Mesa is calling `step` for a round that `advance` has played in the meantime."""
    return bool(getattr(model, "time", rounds + 1) <= rounds)


class _FromTheFirstRound(dict[int, Any]):
    def get(self, step: int, default: Any = None) -> Any:
        return super().get(step + 1, default)


def collector(model_reporters: dict[str, Any], agent_reporters: dict[str, Any]) -> Any:
    made = mesa.DataCollector(model_reporters, agent_reporters)
    if not hasattr(made, "_collection_steps"):
        # Mesa 3.3's `batch_run` takes the model's row N for step N, as if there were one before
        # the first round, and would pair it with the agents' rows of the round before.
        made._agent_records = _FromTheFirstRound()
    return made
