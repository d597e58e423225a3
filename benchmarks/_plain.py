"""Both games as one would first write them, in Mesa and NumPy: the baseline of the benchmarks.

Their tables are prepared by Outbid, outside the timing, and they log nothing but payoffs.
"""

import mesa
import numpy as np

from outbid.scenarios import Congestion, DollarAuction
from outbid.scenarios.auction.game import endings


class Bidder(mesa.Agent):
    """Algorithm 1 on the prefix graph, with an oracle that reveals each arm with some chance."""

    def __init__(self, model, arms, oracle):
        super().__init__(model)
        graph = arms.exploration(spiteful=True)
        self.reveals, self.oracle = graph.reveals.astype(np.float32), oracle
        self.exploration, self.scores = graph.mix[: len(arms)], np.zeros(len(arms))

    def choose(self):
        weights = np.exp(0.005 * (self.scores - self.scores.max()))
        self.chances = 0.95 * weights / weights.sum() + 0.05 * self.exploration
        self.arm = self.rng.choice(len(self.chances), p=self.chances)

    def learn(self, rewards):
        seen = self.reveals[self.arm] > 0
        observation = self.chances.astype(np.float32) @ self.reveals
        if self.oracle:
            seen |= self.rng.random(len(seen)) < self.oracle
            observation += (1 - observation) * self.oracle
        self.scores += np.where(seen, rewards / observation, 0)


class Auction(mesa.Model):
    """A learner against a malicious one, on a table of every pair of arms."""

    def __init__(self, game: DollarAuction, arms="default", oracle=0.0):
        super().__init__(rng=1)
        sets = game.arm_set(arms), game.arm_set()
        self.learner, self.rival = Bidder(self, sets[0], oracle), Bidder(self, sets[1], 0.0)
        mine, theirs = np.moveaxis(endings(*sets).astype(np.float64), -1, 0)
        low, high = game.utility_range()
        self.rewards = (game.stake * (mine > theirs) - mine - low) / (high - low)
        self.total = 0.0

    def step(self):
        self.agents.do("choose")
        rewards = self.rewards[:, :, self.rng.integers(2)]
        self.total += rewards[self.learner.arm, self.rival.arm]
        self.learner.learn(rewards[:, self.rival.arm])
        self.rival.learn(1 - rewards[self.learner.arm])


class Fleet(mesa.Agent):
    """All the drivers as rows of arrays, each learning by mirror descent with the entropy."""

    def __init__(self, model, counts):
        super().__init__(model)
        self.counts, self.rows = counts, np.arange(len(counts))
        self.real = np.arange(counts.max()) < counts[:, None]
        self.mix = self.real / counts[:, None]
        self.gradient, self.losses, self.seen = np.zeros((3, *self.mix.shape))

    def choose(self):
        beyond = self.rng.random((len(self.rows), 1)) > self.mix.cumsum(axis=1)
        self.arms = np.minimum(beyond.sum(axis=1), self.counts - 1)

    def learn(self, costs, descend):
        self.losses[self.rows, self.arms] += costs
        self.seen[self.rows, self.arms] += 1
        if descend:
            np.divide(self.losses, self.seen, self.gradient, where=self.seen > 0)
            size = (self.mix * self.gradient).sum(axis=1, keepdims=True)
            self.mix *= np.exp(-self.gradient / size)
            self.mix = self.real * np.maximum(self.mix / self.mix.sum(axis=1, keepdims=True), 0.01)
            self.mix /= self.mix.sum(axis=1, keepdims=True)
            self.losses[:] = self.seen[:] = 0


class Traffic(mesa.Model):
    def __init__(self, game: Congestion):
        super().__init__(rng=1)
        arms, self.network = game.seated(1).arm_set(), game.solved.network
        self.fleet, self.routes = Fleet(self, arms.counts), game.solved.routes
        self.first = self.routes.pair_bounds[arms.pair]
        self.weights = (self.network.demand / arms.drivers)[arms.pair]
        self.played, self.total = 0, 0.0

    def step(self):
        self.fleet.choose()
        taken, costs = self.first + self.fleet.arms, self.network.costs
        flows = self.routes.load(np.bincount(taken, self.weights, len(self.routes)), len(costs))
        paid = self.routes.sums(costs.at(flows))[taken]
        self.played, self.total = self.played + 1, self.total + paid @ self.weights
        self.fleet.learn(paid, descend=self.played % 20 == 0)


def stepping(model: mesa.Model, rounds: int, each: int = 1):
    """A job that steps a model, and says how much work that was."""

    def job() -> int:
        for _ in range(rounds):
            model.step()
        return rounds * each

    return job
