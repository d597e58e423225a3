"""A class that plays both games."""

import math


class UCB:
    """Plays the arm with the highest upper confidence bound on its mean reward."""

    def __init__(self, seat, optimism=0.1):
        self.optimism = optimism
        self.untried = seat.rng.permutation(seat.arms).tolist()
        self.plays = [0] * seat.arms
        self.totals = [0.0] * seat.arms

    def choose(self):
        if self.untried:
            return self.untried.pop()
        width = self.optimism * math.sqrt(math.log(sum(self.plays)))
        arms = zip(self.totals, self.plays, strict=True)
        bounds = [total / plays + width / math.sqrt(plays) for total, plays in arms]
        return bounds.index(max(bounds))

    def learn(self, feedback):
        self.plays[feedback.arm] += 1
        self.totals[feedback.arm] += feedback.reward
