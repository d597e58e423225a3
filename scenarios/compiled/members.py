"""Records that stand for many members, of which their methods see one at a time.

The state lies in a few long arrays, as speed demands. In a method, `self` is the record's address
together with one member's place in those arrays, so the method reads as if that were all there is.
"""

import functools
from typing import Annotated, Any, Final, Self, get_args, get_origin

import numpy as np
from numba import types
from numpy.typing import NDArray

from .records import ArrayField, Field, Floats2, Ints, Longs, Record, RecordType, field_for
from .simd import zeros

PerArm = Annotated[NDArray[np.float64], "per arm"]


class MemberType(RecordType):
    """What compiled code knows of one member: its record's class."""

    def __init__(self, record: type[Record]) -> None:
        super().__init__(record)
        self.name += ".member"


class OwnNumberField:
    """A number that each member has for itself: a column of the record's `rows`."""

    layout = ""

    def __init__(self, column: int, kind: type) -> None:
        self.column, self.type = column, types.float64 if kind is float else types.int64

    def words(self, record: Record, value: Any) -> tuple[int, ...]:
        return ()

    def __get__(self, record: Any, owner: object) -> Any:
        return self if record is None else self._column(record)[record.member]

    def __set__(self, record: Any, value: Any) -> None:
        self._column(record)[record.member] = value

    def _column(self, record: Any) -> Any:
        return (record.rows if self.type is types.float64 else record.rows.view(np.int64))[
            :, self.column
        ]


class PerArmField(ArrayField):
    """A float for each arm of each member. Each member's run is padded to whole SIMD blocks."""

    def __get__(self, record: Any, owner: object) -> Any:
        if record is None:
            return self
        values, member = vars(record)[self.name], record.member
        if isinstance(member, slice):
            return values
        return values[record.starts[member] :][: record.sizes[member]]


class Members(Record):
    """A record whose numbers and PerArm arrays are each member's own. Other fields are shared.

    A number that is annotated as Final is shared too. Outside a method, a field holds everyone's.
    """

    starts: Longs
    sizes: Ints
    """Where each member's arms begin in a PerArm array, and how many it has."""
    rows: Floats2

    member = slice(None)

    def __init__(self, **given: Any) -> None:
        given = self._defaults | given
        (own, per_arm), starts, sizes = (
            _names_by_kind(self._numba_type_),
            given["starts"],
            given["sizes"],
        )
        arrays = {name: _per_arm(name, given.get(name, 0.0), starts, sizes) for name in per_arm}
        rows = np.zeros((len(sizes), len(own)))
        super().__init__(**given | arrays | dict.fromkeys(own, 0), rows=rows)
        for name in given.keys() & own:
            setattr(self, name, given[name])

    @classmethod
    def _field(cls, name: str, annotation: Any) -> Field:
        if annotation in (int, bool, float):
            column = sum(isinstance(each, OwnNumberField) for each in cls._fields.values())
            return OwnNumberField(column, annotation)
        if annotation == PerArm:
            return PerArmField(len(cls._layout), name, types.float64[::1])
        shared = get_args(annotation)[0] if get_origin(annotation) is Final else annotation
        return field_for(len(cls._layout), name, shared)

    @property
    def index(self) -> int:
        """The member's number, from 0."""
        return self.member  # type: ignore[return-value]

    @property
    def arms(self) -> int:
        """How many arms the member has."""
        return int(self.sizes[self.index])

    def at(self, member: int) -> Self:
        """One member, as its methods see it."""
        view = object.__new__(type(self))
        vars(view).update(vars(self), member=member)
        return view


@functools.cache
def _names_by_kind(record: RecordType) -> list[list[str]]:
    fields, kinds = record.record._fields, (OwnNumberField, PerArmField)
    return [[name for name in fields if isinstance(fields[name], kind)] for kind in kinds]


def _per_arm(name: str, value: Any, starts: Longs, sizes: Ints) -> NDArray[np.float64]:
    if isinstance(value, np.ndarray) and value.shape == (starts[-1],):  # It is laid out already.
        return value
    if not isinstance(value, int | float | np.number):
        raise TypeError(f"{name} starts as one number, since learners may differ in their arms")
    values = zeros(int(starts[-1]))
    if value:
        runs = np.column_stack([sizes, np.diff(starts) - sizes]).ravel()
        values[:] = np.tile([value, 0.0], len(sizes)).repeat(runs)
    return values
