"""`outbid solve`."""

import json
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .run import Source

if TYPE_CHECKING:
    from ..agents import MetaStrategy
    from ..scenarios import DollarAuction


def solve(
    source: Source = "dollar-auction",
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Solve the game itself. The file needs no entrants."""
    from ..scenarios import DollarAuction
    from ..tournament import TournamentFile

    file = TournamentFile.read(source)
    assert isinstance(file.scenario, DollarAuction)
    facts, lines = _solve_auction(file.scenario, file.entrants)
    print(
        json.dumps(facts, indent=2) if as_json else "\n".join([file.scenario.title(), "", *lines])
    )


def _solve_auction(
    game: "DollarAuction", entrants: list["MetaStrategy"]
) -> tuple[dict[str, Any], list[str]]:
    from ..scenarios.auction import best_response, malicious_duel, rungs

    steps = rungs(game.stake, game.budget)
    attack = best_response(game, "oneill", spite=1, starts=False).trace
    # The duel is between the file's own learners, where it has a plain one and a malicious one.
    choices = {each.spite: each.arm_choice(game) for each in entrants[::-1] if each.learns}
    rows, columns = (game.arm_set(choices.get(spite, "default")) for spite in (0, 1))
    duel, graph = malicious_duel(game, rows, columns), rows.exploration()
    mixes = [
        {name: share for name, share in zip(arms.names, mix.tolist(), strict=True) if share > 1e-9}
        for arms, mix in ((rows, duel.rows), (columns, duel.columns))
    ]
    facts = {
        "opening": steps[0],
        "rungs": steps,
        "starter_profit": game.stake - steps[0],
        "profit_against_malicious": attack.profits[1],
        "arms": len(rows),
        "independence_number": graph.independence,
        "exploration_value": graph.coverage,
        "duel": {"value": duel.value, "mix": mixes[0], "malicious_mix": mixes[1]},
    }
    shown = [", ".join(f"{name} {share:.1%}" for name, share in mix.items()) for mix in mixes]
    ladder = steps if len(steps) <= 12 else [*steps[:10], "...", steps[-1]]
    return facts, [
        "Between rational players (O'Neill)",
        f"  The starter opens with {steps[0]}, the other passes, and the starter gains "
        f"{game.stake - steps[0]}.",
        f"  The bids that it stands ready to make: {', '.join(map(str, ladder))}.",
        f"  Its profit against a malicious opponent: {attack.profits[1]}.",
        "",
        "The learner's arms",
        f"  {len(rows)} arms, independence number {graph.independence}.",
        f"  The best exploration reveals each with a chance of at least {graph.coverage:.3g}.",
        "",
        "Against a malicious learner (zero-sum)",
        f"  Value: {duel.value:.6f}",
        f"  The learner plays {shown[0]}.",
        f"  The malicious one plays {shown[1]}.",
    ]
