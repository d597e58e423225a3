"""`outbid reproduce`."""

import sys
from pathlib import Path
from typing import Annotated

import typer


def reproduce(
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[NAME]...",
            help="oneill, regret, lower-bound, random-graph, threshold, malicious or "
            "mirror-descent.  [default: all]",
        ),
    ] = None,
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="Where to write the claims, figures and data.")
    ] = Path("results/reproductions"),
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="Of every match.")] = 1,
    quick: Annotated[
        bool, typer.Option("--quick", help="Use small sizes, which take seconds and prove less.")
    ] = False,
) -> None:
    """Run the papers' claims as experiments, and say which hold. All take a few minutes."""
    import outbid

    claims = outbid.reproduce(names or (), out, seed=seed, quick=quick, progress=True)
    for name, group in claims.groupby("experiment", sort=False):
        print(name)
        for _, claim, expected, measured, holds in group.itertuples(index=False):
            print(f"  {holds:9}{claim}\n  {'':9}  expected {expected}, measured {measured}")
    counts = (f"{(claims['holds'] == each).sum()} {each}" for each in ("true", "false", "vacuous"))
    print(f"Claims: {', '.join(counts)}" + ", at small sizes" * quick)
    print(f"The files are in {out}", file=sys.stderr)
