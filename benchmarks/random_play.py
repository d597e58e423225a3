"""Random bidders, beside pgx's Kuhn poker between random players, on JAX's CPU backend."""

from collections.abc import Callable, Iterator

import jax
import pgx

import outbid
from outbid.scenarios import DollarAuction

from . import Comparison, rates

GAMES, BATCHES, LONGEST = 4_096, 1_000, 3


def _ours() -> int:
    entrants = ["random", outbid.entrant("random", name="other")]
    tournament = outbid.Tournament(DollarAuction(), entrants, repetitions=1_000)
    return tournament.run(workers=1).played * tournament.options.rounds


def _kuhn_poker() -> Callable[[], int]:
    game = pgx.make("kuhn_poker")

    def play(deal: jax.Array, moves: jax.Array) -> tuple[jax.Array, jax.Array]:
        state, rewards = game.init(deal), 0
        for turn in range(LONGEST):
            # Both actions are always legal, and a finished game ignores them.
            state = game.step(state, moves >> turn & 1)
            rewards += state.rewards
        return rewards, state.terminated

    @jax.jit
    def batch(key: jax.Array) -> tuple[jax.Array, jax.Array]:
        deals, moves = jax.random.split(key)
        return jax.vmap(play)(jax.random.split(deals, GAMES), jax.random.bits(moves, (GAMES,)))

    keys = list(jax.random.split(jax.random.key(0), BATCHES))

    def games() -> int:
        ends = jax.block_until_ready([batch(key) for key in keys])
        assert ends[-1][1].all()
        return GAMES * BATCHES

    return games


def compare() -> Iterator[Comparison]:
    ours, theirs = rates(_ours, _kuhn_poker())
    yield Comparison("random against random", "games/s", ours, f"pgx {pgx.__version__}", theirs, 1)
