"""What a reader of a leaderboard should know of a network."""

from collections.abc import Iterator

from .facts import NetworkFacts

_EVENTS_LISTED = 5


def notes_on(facts: NetworkFacts, rounds: int | None) -> Iterator[str]:
    trip = f"costs {facts.equilibrium_cost:,.3f} at the equilibrium, and"
    if toll := facts.equilibrium_toll:
        time = facts.equilibrium_cost - toll
        trip = f"takes {time:,.3f} and pays {toll:,.3f} in tolls at the equilibrium, and takes"
    yield (
        f"{facts.drivers:,} drivers make {facts.trips:,.10g} trips. "
        f"{'Without events, a' if facts.events else 'A'} trip {trip} "
        f"{facts.optimum_cost:,.3f} at the optimum."
    )
    if facts.trips_within_zones:
        yield f"{facts.trips_within_zones:,.10g} more trips stay within one zone, on no link."
    if facts.route_set_gap >= 5e-6:
        yield (
            f"The route sets leave a relative gap of {facts.route_set_gap:.3%}, even when no "
            "driver has a better route in its set. More routes lower it."
        )
    held = [each for each in facts.events if each.first <= each.last]
    for event in held[:_EVENTS_LISTED]:
        yield f"Rounds {event.first:,} to {event.last:,}: {event.label}."
    if len(held) > _EVENTS_LISTED:
        yield f"There are {len(held):,} events in all."
    if late := [each for each in facts.events if each not in held]:
        yield (
            f"The matches end at round {rounds:,}, before the event of round {late[0].first:,}: "
            f"{late[0].label}."
        )
