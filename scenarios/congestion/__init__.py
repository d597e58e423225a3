"""Congestion games on networks."""
