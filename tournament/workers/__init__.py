"""The processes that play matches, and that run users' code."""
