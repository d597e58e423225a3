"""Regret, the Nash gap and exploitability in an auction."""
