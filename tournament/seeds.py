"""Seeds that follow from what is played, and never from when or where."""

import hashlib
import json
from collections.abc import Sequence


def match_seeds(seed: int, names: Sequence[str], repetition: int) -> tuple[int, list[int]]:
    """The seed of a match's referee, and of each of its seats. The seats' order plays no part."""
    match = hashlib.blake2b(json.dumps([seed, sorted(names), repetition]).encode(), digest_size=8)

    def derive(role: str) -> int:
        digest = match.copy()
        digest.update(role.encode())
        return int.from_bytes(digest.digest(), "little") >> 1

    seats = [derive(f"{names[:seat].count(name)} {name}") for seat, name in enumerate(names)]
    return derive("referee"), seats
