"""Populations that evolve on a run's stored payoffs."""

from .population import Evolution, evolve

__all__ = ["Evolution", "evolve"]
