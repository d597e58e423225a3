"""Trying an agent out, and explaining what is wrong with it."""

from .checker import check, check_each
from .findings import Finding, Findings

__all__ = ["Finding", "Findings", "check", "check_each"]
