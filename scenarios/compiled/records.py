"""Records: named, typed state that Python and compiled code share.

A record is a row of 64-bit words. Compiled code holds only its address, so passing one costs
nothing, and reads a field where it uses it. Methods marked `@inline` are compiled into their
callers; the others are ordinary Python.
"""

import ctypes
import inspect
import struct
from typing import Annotated, Any, ClassVar, dataclass_transform, get_args, get_origin

import numpy as np
from numba import types
from numpy.typing import NDArray

Floats = Annotated[NDArray[np.float64], types.float64[::1]]
Floats2 = Annotated[NDArray[np.float64], types.float64[:, ::1]]
Floats3 = Annotated[NDArray[np.float64], types.float64[:, :, ::1]]
Flags = Annotated[NDArray[np.bool_], types.boolean[::1]]
Shorts = Annotated[NDArray[np.int16], types.int16[::1]]
Shorts2 = Annotated[NDArray[np.int16], types.int16[:, ::1]]
Shorts3 = Annotated[NDArray[np.int16], types.int16[:, :, ::1]]
Shorts4 = Annotated[NDArray[np.int16], types.int16[:, :, :, ::1]]
Ints = Annotated[NDArray[np.int32], types.int32[::1]]
Ints2 = Annotated[NDArray[np.int32], types.int32[:, ::1]]
Longs = Annotated[NDArray[np.int64], types.int64[::1]]
Longs2 = Annotated[NDArray[np.int64], types.int64[:, ::1]]
Bits2 = Annotated[NDArray[np.uint64], types.uint64[:, ::1]]


def address_of(memory: Any) -> int:
    """Where an array's or a buffer's data begins. The first way is several times as fast."""
    try:
        return ctypes.addressof(ctypes.c_char.from_buffer(memory))
    except (TypeError, ValueError):  # It is read-only, or empty.
        return int(memory.ctypes.data) if memory.size else 0


class RecordType(types.Type):  # type: ignore[misc]
    """What compiled code knows of a record: its class."""

    def __init__(self, record: type["Record"]) -> None:
        self.record = record
        super().__init__(f"{record.__module__}.{record.__qualname__}")

    @property
    def key(self) -> type["Record"]:
        return self.record


class SeveralType(types.Type):  # type: ignore[misc]
    """A tuple of records. Compiled code can take its length, and index it."""

    def __init__(self, item: RecordType) -> None:
        self.item = item
        super().__init__(f"several({item})")

    @property
    def key(self) -> RecordType:
        return self.item


class NumberField:
    """An `int`, `bool` or `float` field. Both sides may assign to it."""

    words = 1

    def __init__(self, offset: int, kind: type) -> None:
        self.offset = offset
        self.real = kind is float
        self.type = types.float64 if self.real else types.int64

    def __get__(self, record: Any, owner: type) -> Any:
        if record is None:
            return self
        return (record._floats if self.real else record._ints)[self.offset]

    def __set__(self, record: Any, value: Any) -> None:
        (record._floats if self.real else record._ints)[self.offset] = value


class NestedField:
    """A field that holds another record. Only Python may assign to it."""

    words = 1

    def __init__(self, offset: int, name: str, kind: Any) -> None:
        self.offset, self.name, self.type = offset, name, kind

    # There is no __get__: Python reads the value straight from the instance's dictionary.
    def __set__(self, record: Any, value: Any) -> None:
        if not isinstance(value, self.type.record):
            raise TypeError(f"{type(record).__name__}.{self.name} must be a {self.type}")
        record._ints[self.offset] = value.address
        record.__dict__[self.name] = value


class SeveralField:
    """A field that holds a tuple of records of one class, as an array of their addresses."""

    def __init__(self, offset: int, name: str, kind: Any) -> None:
        self.offset, self.name, self.type, self.words = offset, name, kind, 2

    def __set__(self, record: Any, value: Any) -> None:
        addresses = np.array([each.address for each in value], np.int64)
        record._ints[self.offset], record._ints[self.offset + 1] = address_of(addresses), len(value)
        record.__dict__[self.name], record.__dict__[f"_{self.name}"] = tuple(value), addresses


class ArrayField:
    """An array field: its address, then its shape. Only Python may swap it for another."""

    def __init__(self, offset: int, name: str, kind: Any) -> None:
        self.offset, self.name, self.type = offset, name, kind
        self.words = 1 + kind.ndim
        self.form = (np.dtype(kind.dtype.name), kind.ndim, True)
        self.layout = f"{self.words}q"

    def __set__(self, record: Any, value: Any) -> None:
        if (value.dtype, value.ndim, value.flags.c_contiguous) != self.form:
            raise TypeError(f"{type(record).__name__}.{self.name} must be an {self.type}")
        struct.pack_into(
            self.layout, record._ints, 8 * self.offset, address_of(value), *value.shape
        )
        record.__dict__[self.name] = value


@dataclass_transform(kw_only_default=True)
class Record:
    """Base of compiled state. Annotate each field as a number, an array alias or a record.

    Fields are given by keyword. Numbers may have a default.
    """

    _fields: ClassVar[dict[str, NumberField | NestedField | SeveralField | ArrayField]] = {}
    _defaults: ClassVar[dict[str, Any]] = {}  # Those that are not 0, as a new record's words are.
    _required: ClassVar[set[str]] = set()
    _size: ClassVar[int] = 0
    _numba_type_: ClassVar[RecordType]

    def __init_subclass__(cls) -> None:
        cls._fields, cls._defaults = dict(cls._fields), dict(cls._defaults)
        cls._required = set(cls._required)
        cls._numba_type_ = RecordType(cls)
        for name, annotation in inspect.get_annotations(cls, eval_str=True).items():
            if name not in vars(cls):
                cls._required.add(name)
            elif not isinstance(vars(cls)[name], int | float) or vars(cls)[name] != 0:
                cls._defaults[name] = vars(cls)[name]
            cls._fields[name] = field = _field(cls._size, name, annotation)
            cls._size += field.words
            setattr(cls, name, field)

    def __init__(self, **values: Any) -> None:
        if not self._required <= values.keys() <= self._fields.keys():
            wrong = ", ".join(
                sorted(self._required - values.keys() | values.keys() - self._fields.keys())
            )
            raise TypeError(f"{type(self).__name__} has missing or unknown fields: {wrong}")
        words = memoryview(bytearray(8 * self._size or 8))
        self._ints, self._floats = words.cast("q"), words.cast("d")
        self.address = address_of(words)
        for name, value in (self._defaults | values).items():
            setattr(self, name, value)


Record._numba_type_ = RecordType(Record)


def _field(
    offset: int, name: str, annotation: Any
) -> NumberField | NestedField | SeveralField | ArrayField:
    if annotation in (int, bool, float):
        return NumberField(offset, annotation)
    if isinstance(annotation, type) and issubclass(annotation, Record):
        return NestedField(offset, name, annotation._numba_type_)
    if get_origin(annotation) is tuple:
        return SeveralField(offset, name, SeveralType(get_args(annotation)[0]._numba_type_))
    if isinstance(kind := (None, *get_args(annotation))[-1], types.Array):
        return ArrayField(offset, name, kind)
    raise TypeError(f"the field {name} must be an int, a float, a Record or an array like Floats")
