"""`outbid solve`."""

import json
import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .options import Source

if TYPE_CHECKING:
    from ..agents import MetaStrategy
    from ..scenarios import Congestion, DollarAuction

_LINKS_SHOWN = 20


def solve(
    source: Source = "dollar-auction",
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    csv: Annotated[bool, typer.Option("--csv", help="Print a network's links as CSV.")] = False,
    gap: Annotated[
        float | None, typer.Option(help="A network's relative gap to reach, if not 1e-10.")
    ] = None,
) -> None:
    """Solve the game itself. The file needs no entrants."""
    from ..core.status import printing_status
    from ..scenarios import Congestion, DollarAuction, InputError
    from ..tournament import TournamentFile

    if csv and as_json:
        raise InputError("choose one of --csv and --json")
    file = TournamentFile.read(source)
    if gap is not None and not (isinstance(file.scenario, Congestion) and 0 < gap < 1):
        raise InputError("--gap is for a network, and lies between 0 and 1, as 1e-6 does")
    if isinstance(file.scenario, Congestion):
        file.scenario.solved.gap = gap or file.scenario.solved.gap
        with printing_status():
            _ = file.scenario.price_of_anarchy
    if csv:
        from ..leaderboards.files import as_csv

        if not isinstance(file.scenario, Congestion):
            raise InputError(f"{source}: --csv lists a network's links; use --json for this game")
        for remark in file.scenario.solved.network.remarks:
            print(remark, file=sys.stderr)
        print(as_csv(file.scenario.solution), end="")
        return
    if isinstance(file.scenario, DollarAuction):
        game = _plain(file.scenario, source)
        facts, lines = _solve_auction(game, file.entrants)
        title = game.title()
        if not file.scenario.is_plain or file.scenario.order == "fixed":
            facts["note"] = (
                "This solves the plain auction of two bidders, with no purse and no noise. "
                f"The tournament plays another game: {file.scenario.title()}."
            )
            lines = [facts["note"], "", *lines]
    elif isinstance(file.scenario, Congestion):
        facts, lines = _solve_network(file.scenario)
        title = f"Congestion on {file.scenario.solved.network.name}"
    else:
        raise InputError(f"{source}: there is no solver for [{file.scenario.table}]")
    print(json.dumps(facts, indent=2) if as_json else "\n".join([title, "", *lines]))


def _plain(game: "DollarAuction", source: str) -> "DollarAuction":
    """The auction that a variant is built on, if there is just one."""
    from ..scenarios import DollarAuction, InputError

    if len(set(game.budgets or ())) > 1:
        raise InputError(f"{source}: the solver needs one `budget` for all, not unequal `budgets`")
    return DollarAuction(stake=game.stake, budget=game.budget)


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


def _solve_network(game: "Congestion") -> tuple[dict[str, Any], list[str]]:
    network, selfish, best = game.solved.network, game.equilibrium, game.optimum
    trips = float(network.demand.sum())
    links = game.solution.to_dict("records")
    facts = {
        "beckmann": selfish.beckmann,
        "total_cost": selfish.total_cost,
        "total_time": selfish.total_time,
        "revenue": selfish.revenue,
        "relative_gap": selfish.relative_gap,
        "price_of_anarchy": game.price_of_anarchy,
        "optimal_total_cost": best.total_cost,
        "optimum_relative_gap": best.relative_gap,
        "trips": trips,
        "trips_within_zones": network.within_zones,
        "nodes": len(network.nodes),
        "notes": network.remarks,
        "links": links,
    }
    sizes = {
        "node": len(network.nodes),
        "link": len(links),
        "pair": len(network.demand),
        "trip": trips,
    }
    lines = [", ".join(f"{n:,.10g} {noun}{'s' * (n != 1)}" for noun, n in sizes.items()) + "."]
    if network.within_zones:
        lines.append(f"{network.within_zones:,.10g} more trips stay within one zone, on no link.")
    lines += network.remarks
    tolled = bool(network.tolls)
    measure = "time" if tolled else "cost"
    tolls = ["Toll of a trip", "Revenue"] * tolled
    totals = [["", f"{measure.title()} of a trip", f"Total {measure}", *tolls, "Relative gap"]]
    for name, solved in (("Wardrop equilibrium", selfish), ("System optimum", best)):
        sums = [solved.total_time, *[solved.revenue] * tolled]
        amounts = [f"{each / count:,.4f}" for each in sums for count in (trips, 1)]
        totals.append([name, *amounts, f"{solved.relative_gap:.1e}"])
    columns = {"flow": 2, measure: 3} | ({"toll": 3, "revenue": 2} if tolled else {})
    columns["optimal_flow"] = 2
    busiest = [["Link", *(name.replace("_", " ").capitalize() for name in columns)]]
    for link in sorted(links, key=lambda each: -each["flow"])[:_LINKS_SHOWN]:
        amounts = [f"{link[name]:,.{places}f}" for name, places in columns.items()]
        busiest.append([f"{link['source']} → {link['target']}", *amounts])
    lines += [
        "",
        *_aligned(totals),
        "",
        f"Price of anarchy: {game.price_of_anarchy:.6f}",
        f"Beckmann's objective: {selfish.beckmann:,.6f}",
        "",
        *_aligned(busiest),
    ]
    if len(links) > _LINKS_SHOWN:
        lines.append(f"These are the {_LINKS_SHOWN} busiest. --csv gives them all.")
    return facts, lines


def _aligned(rows: list[list[str]]) -> list[str]:
    """Names to the left and numbers to the right, in columns as wide as their cells."""
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return ["   ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]) for row in rows]
