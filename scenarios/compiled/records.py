"""Records: named, typed state that Python and compiled code share.

A record is a row of 64-bit words. Compiled code holds only its address, so passing one costs
nothing, and reads a field where it uses it. Methods marked `@inline` are compiled into their
callers; the others are ordinary Python.
"""

import ctypes
import inspect
import operator
import struct
from typing import Annotated, Any, ClassVar, dataclass_transform, get_args, get_origin

import numba
import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import imputils
from numba.core.typing import templates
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
Longs3 = Annotated[NDArray[np.int64], types.int64[:, :, ::1]]
Bits2 = Annotated[NDArray[np.uint64], types.uint64[:, ::1]]

WORD = ir.IntType(64)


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


class _SeveralType(types.Type):  # type: ignore[misc]
    """A tuple of records. Compiled code can take its length, and index it."""

    def __init__(self, item: RecordType) -> None:
        self.item = item
        super().__init__(f"several({item})")

    @property
    def key(self) -> RecordType:
        return self.item


class _Number:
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


class _Nested:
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


class _Several:
    """A field that holds a tuple of records of one class, as an array of their addresses."""

    def __init__(self, offset: int, name: str, kind: Any) -> None:
        self.offset, self.name, self.type, self.words = offset, name, kind, 2

    def __set__(self, record: Any, value: Any) -> None:
        addresses = np.array([each.address for each in value], np.int64)
        record._ints[self.offset], record._ints[self.offset + 1] = address_of(addresses), len(value)
        record.__dict__[self.name], record.__dict__[f"_{self.name}"] = tuple(value), addresses


class _Array:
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

    _fields: ClassVar[dict[str, _Number | _Nested | _Several | _Array]] = {}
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


def _field(offset: int, name: str, annotation: Any) -> _Number | _Nested | _Several | _Array:
    if annotation in (int, bool, float):
        return _Number(offset, annotation)
    if isinstance(annotation, type) and issubclass(annotation, Record):
        return _Nested(offset, name, annotation._numba_type_)
    if get_origin(annotation) is tuple:
        return _Several(offset, name, _SeveralType(get_args(annotation)[0]._numba_type_))
    if isinstance(kind := (None, *get_args(annotation))[-1], types.Array):
        return _Array(offset, name, kind)
    raise TypeError(f"the field {name} must be an int, a float, a Record or an array like Floats")


class _Method(types.BoundFunction):  # type: ignore[misc]
    """A compiled method of a record: the plain function, with the record as its first argument."""

    def __init__(self, kind: RecordType, function: Any) -> None:
        self.this, self.function = kind, types.Dispatcher(function)
        types.Opaque.__init__(self, f"{kind}.{function.__name__}")

    @property
    def key(self) -> Any:
        return self.this, self.function

    def get_call_type(self, context: Any, arguments: Any, keywords: Any) -> Any:
        return self.function.get_call_type(context, (self.this, *arguments), keywords).as_method()

    def get_impl_key(self, signature: Any) -> Any:
        return self.function.get_impl_key(signature)


@extending.register_model(_SeveralType)
@extending.register_model(_Method)
@extending.register_model(RecordType)
class _Model(extending.models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: RecordType) -> None:
        super().__init__(manager, kind, WORD)


@extending.unbox(RecordType)  # type: ignore[untyped-decorator]
def _unbox(kind: RecordType, record: Any, boxer: Any) -> Any:
    address = boxer.pyapi.object_getattr_string(record, "address")
    value = boxer.pyapi.long_as_longlong(address)
    boxer.pyapi.decref(address)
    return extending.NativeValue(value)


@templates.infer_getattr
class _Attributes(templates.AttributeTemplate):  # type: ignore[misc]
    key = RecordType

    def generic_resolve(self, kind: RecordType, name: str) -> Any:
        if extending.is_jitted(member := getattr(kind.record, name, None)):
            return _Method(kind, member)
        field = kind.record._fields.get(name)
        return types.int64 if name == "address" else field and field.type


def _word(builder: Any, record: Any, offset: int, kind: Any = WORD) -> Any:
    return builder.inttoptr(builder.add(record, WORD(8 * offset)), kind.as_pointer())


def _constant(builder: Any, record: Any, offset: int, kind: Any = WORD) -> Any:
    """Read a word that can't change while compiled code runs, so LLVM may move or drop the read."""
    value = builder.load(_word(builder, record, offset, kind))
    value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return value


def array_at(context: Any, builder: Any, kind: Any, data: Any, shape: list[Any]) -> Any:
    """The code for a contiguous array over memory that Python owns."""
    size = WORD(context.get_abi_sizeof(context.get_data_type(kind.dtype)))
    strides = [size]
    for length in reversed(shape[1:]):
        strides.insert(0, builder.mul(strides[0], length))
    array = context.make_array(kind)(context, builder)
    numba.np.arrayobj.populate_array(array, data, shape, strides, size, meminfo=None)
    return array._getvalue()


@imputils.lower_getattr_generic(RecordType)  # type: ignore[untyped-decorator]
def _get(context: Any, builder: Any, kind: RecordType, record: Any, name: str) -> Any:
    if name == "address":
        return record
    field = kind.record._fields[name]
    if isinstance(field, _Number):
        return builder.load(_word(builder, record, field.offset, context.get_data_type(field.type)))
    if isinstance(field, _Nested):
        return _constant(builder, record, field.offset)
    if isinstance(field, _Several):
        return builder.add(record, WORD(8 * field.offset))
    pointer = context.get_data_type(field.type.dtype).as_pointer()
    data = _constant(builder, record, field.offset, pointer)
    shape = [_constant(builder, record, field.offset + axis) for axis in range(1, field.words)]
    return array_at(context, builder, field.type, data, shape)


@imputils.lower_setattr_generic(RecordType)  # type: ignore[untyped-decorator]
def _set(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    (kind, given), (record, value) = signature.args, arguments
    field = kind.record._fields[name]
    if not isinstance(field, _Number):
        raise numba.TypingError(f"compiled code may fill {name}, but not replace it")
    value = context.cast(builder, value, given, field.type)
    builder.store(value, _word(builder, record, field.offset, value.type))


@templates.infer_global(len)
class _Length(templates.AbstractTemplate):  # type: ignore[misc]
    def generic(self, arguments: Any, keywords: Any) -> Any:
        return types.int64(*arguments) if isinstance(arguments[0], _SeveralType) else None


@templates.infer_global(operator.getitem)
class _Item(templates.AbstractTemplate):  # type: ignore[misc]
    def generic(self, arguments: Any, keywords: Any) -> Any:
        several = arguments[0]
        return several.item(several, types.int64) if isinstance(several, _SeveralType) else None


@imputils.lower_builtin(len, _SeveralType)  # type: ignore[untyped-decorator]
def _length(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return _constant(builder, values[0], 1)


@imputils.lower_builtin(operator.getitem, _SeveralType, types.int64)  # type: ignore[untyped-decorator]
def _item(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    addresses = _constant(builder, values[0], 0)
    return _constant(builder, builder.add(addresses, builder.mul(values[1], WORD(8))), 0)
