"""The referee's stand-in for an agent that plays in a process of its own."""

import contextlib
import json
from collections.abc import Callable, Hashable, Iterator
from typing import Any, get_args

import numpy as np

from ...agents import Fault, FaultError, MetaStrategy, Seat
from ...agents.callbacks import Callbacks
from ...agents.faults import BrokenProcessError, Kind, storable
from ...agents.match_link import NO_LINK, MatchLink
from ...agents.plugins import pickling
from ...agents.plugins.plugin import Plugin
from ...agents.plugins.python_agents import PythonAgent
from ...scenarios import Scenario
from ...scenarios.base import InformationRule
from ...scenarios.compiled.heartbeat import HEARTBEAT
from ...scenarios.fleet import Hooks
from . import child
from .channel import LONGEST_UNTRUSTED, TAMPERED
from .protocol import (
    BID,
    BROKEN,
    CHOOSE,
    GOOD,
    HOOKS,
    LEARN,
    QUESTION,
    REQUEST,
    SeatCopy,
    agent_words,
    feedback_arrays,
)
from .traces import death


class Connection:
    """An agent's process, of which nothing is believed.

    Attributes:
        is_sound: Whether it has answered every request, so that it could play another match.
    """

    def __init__(self, name: str, main: Callable[..., None], *arguments: Any) -> None:
        """Wait until the process is ready. No code of the agent's has run, so it is not timed."""
        self.name, self.is_sound, self.link = name, True, NO_LINK
        self.process = child.launcher.start()
        self.process.begin(main, *arguments)
        if (reply := self.process.channel.receive()) != GOOD:
            raise RuntimeError(f"the process for {name} did not start: {reply.decode()}")

    def ask(self, request: bytes) -> bytes:
        channel = self.process.channel
        try:
            channel.send(request)
            while (kind := (reply := channel.receive(LONGEST_UNTRUSTED))[:1]) == QUESTION:
                channel.send(self._answer(reply))
        except ValueError:
            raise self.garbled() from None
        except (EOFError, OSError):
            self.is_sound = False
            ending = death(self.process.wait(), self.process.folder)
            raise FaultError(Fault(self.name, *ending)) from None
        if kind == GOOD:
            return reply[1:]
        self.is_sound = False
        with self.reading():
            cause, message = json.loads(reply[1:])
            fault = Fault(self.name, get_args(Kind)[get_args(Kind).index(cause)], storable(message))
        raise (BrokenProcessError if kind == BROKEN else FaultError)(fault)

    def _answer(self, question: bytes) -> bytes:
        self.is_sound = False  # The run may stop here, in the middle of a call.
        with self.reading():
            answer = self.link.ask(*json.loads(question[1:]))
        self.is_sound = True
        return json.dumps(answer).encode()

    @contextlib.contextmanager
    def reading(self) -> Iterator[None]:
        try:
            yield
        except (
            ValueError,
            TypeError,
            LookupError,
            AttributeError,
            ArithmeticError,
            RecursionError,
        ):
            raise self.garbled() from None

    def garbled(self) -> FaultError:
        self.is_sound = False
        return FaultError(Fault(self.name, "illegal", TAMPERED))


class RemoteAgent(MetaStrategy):
    """Passes each call of a seat's hooks to the agent's process."""

    connection: Connection
    choice: Any
    told: InformationRule
    chooses: bool
    compiles: bool
    is_called_per_learner: bool
    is_trusted: bool
    """A stranger's agent must not be able to stop a run by being unavailable."""

    @classmethod
    def load(
        cls,
        connection: Connection,
        plugin: Plugin,
        game: Scenario,
        seat: int,
        seed: int,
        is_trusted: bool,
    ) -> "RemoteAgent":
        opening = pickling.dumps((plugin, game, seat, seed))
        with HEARTBEAT.running(seat, plugin.setup_timeout):
            reply = connection.ask(opening)
        with connection.reading():
            spite, told, chooses, compiles, per_learner, names = json.loads(reply)
            named = names if isinstance(names, str) else tuple(map(str, names or ()))
            choice = named or plugin.arm_choice(game)
            game.arm_set(choice)
            game.check_spite(spite)
            traits = {"spite": spite, "told": told, "chooses": chooses, "compiles": compiles}
            return cls(
                name=plugin.name,
                connection=connection,
                choice=choice,
                is_called_per_learner=per_learner,
                is_trusted=is_trusted,
                **traits,
            )

    @property
    def setup_timeout(self) -> int:  # type: ignore[override]
        return (MetaStrategy if self.compiles else PythonAgent).setup_timeout

    @property
    def learns(self) -> bool:  # type: ignore[override]
        return self.chooses

    @property
    def is_built_in(self) -> bool:
        return False

    @property
    def side_information(self) -> InformationRule:
        return self.told

    def arm_choice(self, game: Scenario) -> Hashable:
        return self.choice  # type: ignore[no-any-return]

    def learners(self, seat: Seat) -> Callbacks:
        return Callbacks(seat.fleet)

    def connect(self, seat: Seat) -> Hooks:
        connection, fleet = self.connection, seat.fleet
        ask, state, arrays = connection.ask, self.learners(seat), feedback_arrays(fleet)
        assert isinstance(seat.link, MatchLink)
        connection.link, seat.link.may_wait = seat.link, self.is_trusted
        reply = ask(pickling.dumps(SeatCopy.of(seat)))
        sent, own, words = -1, agent_words(seat), seat.state.memory
        last_bids = np.zeros((1, 1), np.int16) if seat.last_bids is None else seat.last_bids
        rows, row = last_bids.data.cast("B"), last_bids.strides[0]

        def take_choices(data: bytes) -> None:
            if len(data) != len(own) + fleet.chosen.nbytes:
                raise connection.garbled()
            chosen = np.frombuffer(data, np.uint32, offset=len(own))
            if (chosen >= fleet.arms).any():
                raise connection.garbled()
            fleet.chosen[:], own[:] = chosen, data[: len(own)]

        @state.guarded
        def choose(*_: int) -> int:
            take_choices(ask(REQUEST.pack(CHOOSE, fleet.round, 0, 0)))
            return 1

        @state.guarded
        def learn(*_: int) -> int:
            header = REQUEST.pack(LEARN, fleet.round, 0, 0)
            take_choices(ask(b"".join([header, words, *(each.tobytes() for each in arrays)])))
            return 1

        def bid(played: int, mine: int, theirs: int) -> int:
            nonlocal sent
            request = REQUEST.pack(BID, played, mine, theirs)
            if played != sent:
                request = b"".join((request, words, rows[max(sent, 0) * row : (played + 1) * row]))
                sent = played
            try:
                return int.from_bytes(ask(request)[:8], signed=True)
            except BaseException as error:
                state.error = error
                return 0

        take_choices(reply[3:])
        hooks = zip(HOOKS, (choose, learn, bid), reply, strict=False)
        calls = 0 if self.compiles else fleet.size if self.is_called_per_learner else 1
        return state.hooks(seat.link, calls, **{name: hook for name, hook, has in hooks if has})
