"""A compiled meta-strategy for both games. numba builds it into the match's own loop."""

from outbid.agents import Chooser, Feedback, Learner, Seat, inline


class Aspiration(Learner):
    rate: float
    arm: int = 0
    expected: float = 1.0

    @inline
    def choose(self) -> int:
        return self.arm

    @inline
    def learn(self, feedback: Feedback) -> None:
        shortfall = self.expected - feedback.reward
        self.expected -= self.rate * shortfall
        if self.stream.uniform() < shortfall:
            self.arm = self.stream.below(self.arms)


class Satisficer(Chooser):
    """Drops an arm the more readily, the further it falls short of what it has come to expect."""

    name: str = "satisficer"
    rate: float = 0.01

    def learners(self, seat: Seat) -> Aspiration:
        return Aspiration.of(seat, rate=self.rate)
