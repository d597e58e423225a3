"""The code that numba generates to read a record's fields, set its numbers and call its methods."""

import operator
from typing import Any

import numba
from llvmlite import ir
from numba import extending, types
from numba.core import imputils
from numba.core.typing import templates

from .records import NestedField, RealField, RecordType, SeveralField, SeveralType, WholeField

WORD = ir.IntType(64)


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


@extending.register_model(SeveralType)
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
    if isinstance(field, WholeField | RealField):
        return builder.load(_word(builder, record, field.offset, context.get_data_type(field.type)))
    if isinstance(field, NestedField):
        return _constant(builder, record, field.offset)
    if isinstance(field, SeveralField):
        return builder.add(record, WORD(8 * field.offset))
    pointer = context.get_data_type(field.type.dtype).as_pointer()
    data = _constant(builder, record, field.offset, pointer)
    shape = [
        _constant(builder, record, field.offset + axis) for axis in range(1, len(field.layout))
    ]
    return array_at(context, builder, field.type, data, shape)


@imputils.lower_setattr_generic(RecordType)  # type: ignore[untyped-decorator]
def _set(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    (kind, given), (record, value) = signature.args, arguments
    field = kind.record._fields[name]
    if not isinstance(field, WholeField | RealField):
        raise numba.TypingError(f"compiled code may fill {name}, but not replace it")
    value = context.cast(builder, value, given, field.type)
    builder.store(value, _word(builder, record, field.offset, value.type))


@templates.infer_global(len)
class _Length(templates.AbstractTemplate):  # type: ignore[misc]
    def generic(self, arguments: Any, keywords: Any) -> Any:
        return types.int64(*arguments) if isinstance(arguments[0], SeveralType) else None


@templates.infer_global(operator.getitem)
class _Item(templates.AbstractTemplate):  # type: ignore[misc]
    def generic(self, arguments: Any, keywords: Any) -> Any:
        several = arguments[0]
        return several.item(several, types.int64) if isinstance(several, SeveralType) else None


@imputils.lower_builtin(len, SeveralType)  # type: ignore[untyped-decorator]
def _length(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return _constant(builder, values[0], 1)


@imputils.lower_builtin(operator.getitem, SeveralType, types.int64)  # type: ignore[untyped-decorator]
def _item(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    addresses = _constant(builder, values[0], 0)
    return _constant(builder, builder.add(addresses, builder.mul(values[1], WORD(8))), 0)
