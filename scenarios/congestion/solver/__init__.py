"""Wardrop's equilibrium and the system optimum."""
