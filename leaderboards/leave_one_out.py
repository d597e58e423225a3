"""Everyone's score in a field that lacks one entrant, for each entrant at once."""

import pandas as pd


def means_without(payoffs: pd.DataFrame, measure: str) -> pd.DataFrame:
    """A row for each absent entrant, with the others' means as `Scores` would give them.

    The absent entrant's line-ups are taken off each pair's sums, so nothing is scored again. Where
    two never met, the cell is the whole field's mean. An entrant with no match left has NaN.
    """
    keys = ["lineup", "entrant", "opponent"]
    known = payoffs[payoffs[measure].notna()]
    means = known.groupby(keys[:2])[measure].transform("mean").astype(float)
    cells = known[keys].assign(value=means).drop_duplicates(keys)
    pairs = cells.groupby(keys[1:])["value"].agg(["sum", "count"])
    whole = (pairs["sum"] / pairs["count"]).groupby("entrant").agg(["sum", "count"])

    seated = payoffs[["lineup", "entrant"]].drop_duplicates().rename(columns={"entrant": "absent"})
    lost = cells.merge(seated).groupby(["absent", *keys[1:]])["value"].agg(["sum", "count"])
    before = pairs.reindex(lost.droplevel("absent").index).set_axis(lost.index)
    after = before - lost
    remains = after["count"] > 0
    shift = (after["sum"] / after["count"]).where(remains, 0) - before["sum"] / before["count"]
    shifts, gone = (
        each.groupby(["absent", "entrant"]).sum().unstack(fill_value=0)
        for each in (shift, ~remains)
    )
    opponents = whole["count"] - gone
    return (whole["sum"] + shifts) / opponents.where(opponents > 0)
