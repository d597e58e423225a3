"""Isolation: a plug-in in a fresh process of its own, for one match.

The *cell* holds a copy of the entrant's seat, and nothing of its opponent or of the referee. The
referee sends what the seat may know, and reads back only numbers and JSON, never a pickle.
"""

import contextlib
import functools
import json
import multiprocessing
import multiprocessing.util
import os
import pickle
import socket
import struct
import tempfile
from collections.abc import Hashable
from pathlib import Path
from typing import Any, get_args

import numpy as np

from ...scenarios import Scenario
from ...scenarios.base import SideInformation
from ...scenarios.compiled import Record, call_from_python
from ...scenarios.fleet import Fleet, Hooks, Outcomes, Sightings
from ...scenarios.watch import CELLS, WATCH
from ..base import MetaStrategy, Seat
from ..faults import BrokenCellError, Fault, FaultError, Kind, death, storable, trace_stacks
from ..player import connect, failure, seed_globals
from . import pickling
from .callbacks import Callbacks
from .guests import Guest
from .lines import Line

_CHOOSE, _LEARN, _BID = range(3)
_REQUEST = struct.Struct("=bqhh")
"""Which hook to call, the round, and the two last bids. Data that the call needs follows."""
_ACCOUNT, _PRICE = struct.Struct("=?qq"), struct.Struct("=d")
"""Before a round's outcomes: the fleet's `won`, `paid` and `purse`. Before its choices: `price`."""
_GOOD, _BAD, _BROKEN = b"+", b"-", b"?"
_LONGEST = 50_000_000


def _told(fleet: Fleet) -> list[Any]:
    """The arrays in which a game writes what a seat may know of a round."""
    outcomes, seen = fleet.outcomes, fleet.outcomes.sightings
    numbers = [outcomes.payoff, outcomes.reward, outcomes.loss, outcomes.bounds, outcomes.links]
    return [*numbers, seen.arms, seen.witnesses, seen.reward, seen.loss, seen.share, fleet.taken]


@functools.cache
def _context() -> Any:
    """A fork server, where there is one, makes a fresh process in milliseconds."""
    if "forkserver" not in multiprocessing.get_all_start_methods():
        return multiprocessing.get_context("spawn")
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([f"{__package__}.preload"])
    # Its socket goes in the worker's own folder, which is removed however the worker ends.
    usual, tempfile.tempdir = tempfile.tempdir, str(WATCH.trace and WATCH.trace.parent)
    multiprocessing.util.get_temp_dir()
    tempfile.tempdir = usual
    return context


class Cell:
    """The referee's end."""

    def __init__(self, plugin: MetaStrategy, game: Scenario, seed: int) -> None:
        self.name = plugin.name
        ours, theirs = socket.socketpair()
        self.line = Line(ours)
        self.process = _context().Process(target=_serve, args=(theirs, WATCH.trace, seed))
        self.process.start()
        theirs.close()
        self.opening = pickling.dumps((plugin, game))

    def close(self) -> None:
        self.process.kill()
        self.process.join()
        self.process.close()
        self.line.close()

    def ask(self, request: bytes) -> bytes:
        try:
            self.line.send(request)
            reply = self.line.receive(_LONGEST)
        except ValueError:
            raise self.garbled() from None
        except (EOFError, OSError):
            self.process.join()
            raise FaultError(Fault(self.name, *death(self.process.exitcode, WATCH.trace))) from None
        if reply.startswith(_GOOD):
            return reply[1:]
        with self.reading():
            kind, message = json.loads(reply[1:])
            fault = Fault(self.name, get_args(Kind)[get_args(Kind).index(kind)], storable(message))
        raise (BrokenCellError if reply.startswith(_BROKEN) else FaultError)(fault)

    @contextlib.contextmanager
    def reading(self) -> Any:
        try:
            yield
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
            raise self.garbled() from None

    def garbled(self) -> FaultError:
        return FaultError(Fault(self.name, "illegal", "it tampered with its line to the referee"))


class Isolated(MetaStrategy):
    """Stands in the referee's process for a plug-in that runs in a cell."""

    cell: Cell
    choice: Any
    told: SideInformation
    chooses: bool
    compiles: bool

    @classmethod
    def start(
        cls, plugin: MetaStrategy, game: Scenario, seat: int, seed: int, undo: contextlib.ExitStack
    ) -> "Isolated":
        cell = Cell(plugin, game, seed)
        undo.callback(cell.close)
        WATCH.words[CELLS + seat] = cell.process.pid
        undo.callback(WATCH.words.__setitem__, CELLS + seat, 0)
        with WATCH.over(seat, plugin.patience):
            reply = cell.ask(cell.opening)
        with cell.reading():
            spite, told, chooses, compiles, names = json.loads(reply)
            named = names if isinstance(names, str) else tuple(map(str, names or ()))
            choice = named or plugin.arm_choice(game)
            game.arm_set(choice)
            traits = {"spite": spite, "told": told, "chooses": chooses, "compiles": compiles}
            return cls(name=plugin.name, cell=cell, choice=choice, **traits)

    @property
    def patience(self) -> int:  # type: ignore[override]
        return MetaStrategy.patience if self.compiles else Guest.patience

    @property
    def learns(self) -> bool:  # type: ignore[override]
        return self.chooses

    @property
    def is_built_in(self) -> bool:
        return False

    @property
    def side_information(self) -> SideInformation:
        return self.told

    def arm_choice(self, game: Scenario) -> Hashable:
        return self.choice  # type: ignore[no-any-return]

    def learners(self, seat: Seat) -> Callbacks:
        return Callbacks(seat.fleet)

    def connect(self, seat: Seat) -> Hooks:
        cell, fleet, ledger, state = self.cell, seat.fleet, seat.ledger, self.learners(seat)
        outcomes, told = fleet.outcomes, _told(fleet)
        copy = (seat.game, fleet.rounds, seat.seed, seat.position, outcomes.slot, outcomes.stride)
        reply = cell.ask(pickling.dumps((*copy, told, fleet.noise, fleet.purse, seat.informed)))
        sent = 0

        def take_choices(data: bytes) -> None:
            if len(data) != _PRICE.size + fleet.chosen.nbytes:
                raise cell.garbled()
            chosen = np.frombuffer(data, np.uint32, offset=_PRICE.size)
            if (chosen >= fleet.arms).any():
                raise cell.garbled()
            fleet.chosen[:], (fleet.price,) = chosen, _PRICE.unpack_from(data)

        @state.guarded
        def choose(*_: int) -> int:
            take_choices(cell.ask(_REQUEST.pack(_CHOOSE, fleet.round, 0, 0)))
            return 1

        @state.guarded
        def learn(*_: int) -> int:
            header = _REQUEST.pack(_LEARN, fleet.round, 0, 0)
            header += _ACCOUNT.pack(fleet.won, fleet.paid, fleet.purse)
            take_choices(cell.ask(b"".join([header, *(each.tobytes() for each in told)])))
            return 1

        @state.guarded
        def bid(played: int, mine: int, theirs: int) -> int:
            nonlocal sent
            rows = b"" if ledger is None else ledger[sent : played + 1].tobytes()
            sent = played
            return int.from_bytes(cell.ask(_REQUEST.pack(_BID, played, mine, theirs) + rows)[:4])

        take_choices(reply[3:])
        hooks = zip(("on_choose", "on_learn", "on_bid"), (choose, learn, bid), reply, strict=False)
        return state.hooks(**{name: hook for name, hook, has in hooks if has})


def _serve(end: socket.socket, trace: Path | None, seed: int) -> None:
    """The cell's end."""
    line, WATCH.trace = Line(end), trace
    if trace:
        trace_stacks(trace)
    try:
        plugin, game = pickle.loads(line.receive())
        seed_globals(seed)
        with contextlib.ExitStack() as undo:
            agent = plugin.load(game, undo)
            seed_globals(seed)
            if agent.tips:
                raise FaultError(
                    Fault(agent.name, "import", "an isolated agent can't ask the oracle")
                )
            choice = agent.arm_choice(game)
            named = isinstance(choice, str | tuple) and all(isinstance(e, str) for e in choice)
            traits = agent.spite, agent.side_information, agent.learns, not isinstance(agent, Guest)
            line.send(_GOOD + json.dumps([*traits, choice if named else None]).encode())
            _answer(line, agent, _copy_seat(agent, *pickle.loads(line.receive())))
    except FaultError as error:
        line.send(_BAD + json.dumps(error.fault[1:]).encode())
    except BaseException as error:
        message = f"it broke the code that runs it: {error!r}"
        line.send(_BROKEN + json.dumps(["exception", message]).encode())
    finally:
        os._exit(0)


def _copy_seat(
    agent: MetaStrategy,
    game: Scenario,
    rounds: int,
    seed: int,
    position: int,
    slot: Any,
    stride: int,
    told: list[Any],
    noise: float,
    purse: int,
    informed: bool,
) -> Seat:
    payoff, reward, loss, bounds, links, sets, witnesses, rewards, losses, share, taken = map(
        np.array, told
    )
    outcomes = Outcomes(
        slot=slot,
        stride=stride,
        payoff=payoff,
        reward=reward,
        loss=loss,
        sightings=Sightings(
            arms=sets, witnesses=witnesses, reward=rewards, loss=losses, share=share
        ),
        bounds=bounds,
        links=links,
    )
    arms = game.arm_set(agent.arm_choice(game))
    fleet = Fleet.of(arms.counts, rounds, seed, outcomes)
    fleet.taken, fleet.noise, fleet.purse = taken, noise, purse
    ledger = np.zeros((rounds, 1 + game.seats_for(0)), np.int16)
    return Seat(game, arms, fleet, seed, position, ledger, informed)


def _choices(fleet: Fleet) -> bytes:
    return _PRICE.pack(fleet.price) + fleet.chosen.tobytes()


def _answer(line: Line, agent: MetaStrategy, seat: Seat) -> None:
    hooks, fleet = connect(agent, seat), seat.fleet
    state: Record = hooks.state
    addresses = hooks.on_choose, hooks.on_learn, hooks.on_bid
    calls = [call_from_python(address) for address in addresses]
    assert seat.ledger is not None
    ledger, row = seat.ledger.data.cast("B"), seat.ledger.strides[0]
    told = [each.reshape(-1).view(np.uint8).data for each in _told(fleet)]
    line.send(_GOOD + bytes(map(bool, addresses)) + _choices(fleet))
    while True:
        request = line.receive()
        hook, fleet.round, mine, theirs = _REQUEST.unpack_from(request)
        data = memoryview(request)[_REQUEST.size :]
        if hook == _BID:
            end = (fleet.round + 1) * row
            ledger[end - len(data) : end] = data
            result = calls[hook](state.address, mine, theirs)
            reply = max(0, min(result, 1 << 30)).to_bytes(4)
        else:
            if hook == _LEARN:
                fleet.won, fleet.paid, fleet.purse = _ACCOUNT.unpack_from(data)
                data = data[_ACCOUNT.size :]
                for array in told:
                    array[:], data = data[: len(array)], data[len(array) :]
            result = calls[hook](state.address, fleet.address, 0)
            reply = _choices(fleet)
        if not result:
            raise failure(agent, hooks)
        line.send(_GOOD + reply)
