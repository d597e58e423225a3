"""Records: named, typed state that Python and compiled code share.

A record is a row of 64-bit words. Compiled code holds only its address, so passing one costs
nothing, and reads a field where it uses it. Methods marked `@inline` are compiled into their
callers; the others are ordinary Python.
"""

import abc
import array
import ctypes
import inspect
import struct
from typing import Annotated, Any, ClassVar, NoReturn, dataclass_transform, get_args, get_origin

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


def data_address(values: NDArray[Any]) -> int:
    try:
        return ctypes.addressof(ctypes.c_char.from_buffer(values))  # type: ignore[arg-type]
    except (TypeError, ValueError):  # It is read-only or empty. This way takes five times as long.
        return values.ctypes.data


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


class WholeField:
    """An `int` or `bool` field. Both sides may assign to it."""

    type, layout = types.int64, "q"

    def __init__(self, offset: int) -> None:
        self.offset = offset

    def __get__(self, record: Any, owner: object) -> Any:
        return self if record is None else record._words[self.offset]

    def __set__(self, record: Any, value: Any) -> None:
        record._words[self.offset] = value


class RealField:
    """A `float` field. Both sides may assign to it."""

    type, layout = types.float64, "d"

    def __init__(self, offset: int) -> None:
        self.offset = offset

    def __get__(self, record: Any, owner: object) -> Any:
        return (
            self if record is None else struct.unpack_from("d", record._words, 8 * self.offset)[0]
        )

    def __set__(self, record: Any, value: Any) -> None:
        struct.pack_into("d", record._words, 8 * self.offset, value)


class _Reference(abc.ABC):
    """A field whose words point at a Python object. Only Python may assign to it.

    There is no __get__: Python reads the object straight from the record's dictionary.
    """

    layout = "q"

    def __init__(self, offset: int, name: str, kind: Any) -> None:
        self.offset, self.name, self.type = offset, name, kind

    @abc.abstractmethod
    def words(self, record: "Record", value: Any) -> tuple[int, ...]: ...

    def __set__(self, record: Any, value: Any) -> None:
        struct.pack_into(self.layout, record._words, 8 * self.offset, *self.words(record, value))
        vars(record)[self.name] = value


class NestedField(_Reference):
    """Another record: its address."""

    def words(self, record: "Record", value: Any) -> tuple[int, ...]:
        if not isinstance(value, self.type.record):
            raise TypeError(f"{type(record).__name__}.{self.name} must be a {self.type}")
        return (value.address,)


class SeveralField(_Reference):
    """A tuple of records of one class: where their addresses are, and how many."""

    layout = "qq"

    def words(self, record: "Record", value: Any) -> tuple[int, ...]:
        addresses = array.array("q", [each.address for each in value])
        setattr(record, f"_{self.name}", (addresses, tuple(value)))  # Both must stay alive.
        return addresses.buffer_info()


class ArrayField(_Reference):
    """An array: its address, then its shape."""

    def __init__(self, offset: int, name: str, kind: Any) -> None:
        super().__init__(offset, name, kind)
        self.layout, self.form = "q" * (1 + kind.ndim), (np.dtype(kind.dtype.name), kind.ndim)

    def words(self, record: "Record", value: Any) -> tuple[int, ...]:
        if not (
            isinstance(value, np.ndarray)
            and (value.dtype, value.ndim) == self.form
            and value.flags.c_contiguous
        ):
            raise TypeError(f"{type(record).__name__}.{self.name} must be an {self.type}")
        return data_address(value), *value.shape


Field = Any
"""A descriptor with the field's numba `type` and its `layout`, and its `words` unless a number."""


@dataclass_transform(kw_only_default=True)
class Record:
    """Base of compiled state. Annotate each field as a number, an array alias or a record.

    Fields are given by keyword, and may have a default.
    """

    _fields: ClassVar[dict[str, Field]] = {}
    _defaults: ClassVar[dict[str, Any]] = {}
    _encoders: ClassVar[list[tuple[str, Any]]] = []
    """Each field's name and, unless it is a number, what gives its words."""
    _layout: ClassVar[str] = ""
    _numba_type_: ClassVar[RecordType]
    _declared: ClassVar[tuple[dict[str, Any], dict[str, Any]]]
    """The annotations and the defaults that the class itself adds."""

    def __init_subclass__(cls) -> None:
        own = inspect.get_annotations(cls, eval_str=True)
        cls._declared = own, {name: vars(cls)[name] for name in own if name in vars(cls)}
        cls._fields, cls._defaults, cls._encoders, cls._layout = {}, {}, [], ""
        cls._numba_type_ = RecordType(cls)
        annotations: dict[str, Any] = {}
        for base in reversed(cls.__mro__):
            declared, defaults = vars(base).get("_declared", ({}, {}))
            annotations |= declared
            cls._defaults |= defaults
        for name, annotation in annotations.items():
            cls._fields[name] = field = cls._field(name, annotation)
            cls._encoders.append((name, getattr(field, "words", None)))
            cls._layout += field.layout
            setattr(cls, name, field)

    @classmethod
    def _field(cls, name: str, annotation: Any) -> Field:
        return field_for(len(cls._layout), name, annotation)

    def __init__(self, **given: Any) -> None:
        values = self._defaults | given
        if values.keys() != self._fields.keys():
            wrong = ", ".join(sorted(values.keys() ^ self._fields.keys()))
            raise TypeError(f"{type(self).__name__} has missing or unknown fields: {wrong}")
        vars(self).update(values)
        words = []
        for name, encode in self._encoders:
            if encode:
                words += encode(self, values[name])
            else:
                words.append(values[name])
        try:
            self._words = array.array("q", struct.pack(self._layout, *words))
        except struct.error as error:
            raise TypeError(
                f"{type(self).__name__} has a number of the wrong type: {error}"
            ) from None
        self.address = self._words.buffer_info()[0]

    @property
    def memory(self) -> memoryview:
        """The bytes of its words, which may be written."""
        return memoryview(self._words).cast("B")

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            f"a {type(self).__name__} is compiled state, which can't be copied or pickled; "
            "play the match again from its seed"
        )


Record._numba_type_ = RecordType(Record)


def field_for(offset: int, name: str, annotation: Any) -> Field:
    if annotation in (int, bool, float):
        return RealField(offset) if annotation is float else WholeField(offset)
    if isinstance(annotation, type) and issubclass(annotation, Record):
        return NestedField(offset, name, annotation._numba_type_)
    if get_origin(annotation) is tuple:
        return SeveralField(offset, name, SeveralType(get_args(annotation)[0]._numba_type_))
    if isinstance(kind := (None, *get_args(annotation))[-1], types.Array):
        return ArrayField(offset, name, kind)
    raise TypeError(f"the field {name} must be an int, a float, a Record or an array like Floats")
