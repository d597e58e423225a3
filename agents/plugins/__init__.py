"""Agents that users write."""
