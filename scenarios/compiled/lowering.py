"""The code that numba generates to read a record's fields, set its numbers and call its methods."""

import operator
from typing import Any

import numba
from llvmlite import ir
from numba import extending, types
from numba.core import imputils
from numba.core.typing import templates

from .jit import OPTIONS, inline
from .members import Members, MemberType, OwnNumberField, PerArmField
from .records import NestedField, RealField, RecordType, SeveralField, SeveralType, WholeField
from .simd import WORD

_MEMBER = ir.LiteralStructType([WORD] * 4)
_ADDRESS, _INDEX, _START, _ARMS = range(4)
"""The words of a member: its record, its number, and where its arms begin and how many they are."""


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
@extending.register_model(MemberType)
@extending.register_model(RecordType)
class _Model(extending.models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: RecordType) -> None:
        is_member = isinstance(getattr(kind, "this", kind), MemberType)
        super().__init__(manager, kind, _MEMBER if is_member else WORD)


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
        if isinstance(member, property) and extending.is_jitted(member.fget):
            return _getter(self.context, kind, member)[1].return_type
        if field := kind.record._fields.get(name):
            return field.type
        own = ("index", "arms") if isinstance(kind, MemberType) else ("address",)
        return types.int64 if name in own else None


def _getter(typing: Any, kind: RecordType, member: property) -> tuple[Any, Any]:
    function = types.Dispatcher(member.fget)
    return function, function.get_call_type(typing, (kind,), {})


def _word(builder: Any, record: Any, offset: int, kind: Any = WORD) -> Any:
    return builder.inttoptr(builder.add(record, WORD(8 * offset)), kind.as_pointer())


def _constant(builder: Any, record: Any, offset: int, kind: Any = WORD) -> Any:
    """Read a word that can't change while compiled code runs, so LLVM may move or drop the read."""
    value = builder.load(_word(builder, record, offset, kind))
    value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return value


def _array_at(context: Any, builder: Any, kind: Any, data: Any, shape: list[Any]) -> Any:
    """The code for a contiguous array over memory that Python owns."""
    size = WORD(context.get_abi_sizeof(context.get_data_type(kind.dtype)))
    strides = [size]
    for length in reversed(shape[1:]):
        strides.insert(0, builder.mul(strides[0], length))
    array = context.make_array(kind)(context, builder)
    numba.np.arrayobj.populate_array(array, data, shape, strides, size, meminfo=None)
    return array._getvalue()


def _address(builder: Any, kind: RecordType, this: Any) -> Any:
    return builder.extract_value(this, _ADDRESS) if isinstance(kind, MemberType) else this


def _own_number(context: Any, builder: Any, kind: RecordType, this: Any, field: Any) -> Any:
    """A pointer to a member's number. The width of a row is known here, which saves a read."""
    fields = kind.record._fields
    width = sum(isinstance(each, OwnNumberField) for each in fields.values())
    pointer = context.get_data_type(field.type).as_pointer()
    rows = _constant(builder, _address(builder, kind, this), fields["rows"].offset, pointer)
    row = builder.mul(builder.extract_value(this, _INDEX), WORD(width))
    return builder.gep(rows, [builder.add(row, WORD(field.column))])


@imputils.lower_getattr_generic(RecordType)  # type: ignore[untyped-decorator]
def _get(context: Any, builder: Any, kind: RecordType, this: Any, name: str) -> Any:
    if not (field := kind.record._fields.get(name)):
        if name == "address":
            return this
        if name in ("index", "arms"):
            return builder.extract_value(this, _INDEX if name == "index" else _ARMS)
        getter = _getter(context.typing_context, kind, getattr(kind.record, name))
        return context.get_function(*getter)(builder, [this])
    record = _address(builder, kind, this)
    if isinstance(field, OwnNumberField):
        return builder.load(_own_number(context, builder, kind, this, field))
    if isinstance(field, WholeField | RealField):
        number = context.get_data_type(field.type)
        if isinstance(kind, MemberType):  # No member can set it.
            return _constant(builder, record, field.offset, number)
        return builder.load(_word(builder, record, field.offset, number))
    if isinstance(field, NestedField):
        return _constant(builder, record, field.offset)
    if isinstance(field, SeveralField):
        return builder.add(record, WORD(8 * field.offset))
    pointer = context.get_data_type(field.type.dtype).as_pointer()
    data = _constant(builder, record, field.offset, pointer)
    if isinstance(field, PerArmField):
        start, arms = (builder.extract_value(this, word) for word in (_START, _ARMS))
        return _array_at(context, builder, field.type, builder.gep(data, [start]), [arms])
    shape = [
        _constant(builder, record, field.offset + axis) for axis in range(1, len(field.layout))
    ]
    return _array_at(context, builder, field.type, data, shape)


@imputils.lower_setattr_generic(RecordType)  # type: ignore[untyped-decorator]
def _set(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    (kind, given), (this, value) = signature.args, arguments
    field, record = kind.record._fields[name], _address(builder, kind, this)
    is_shared = isinstance(kind, MemberType) and not isinstance(field, OwnNumberField)
    if is_shared or not isinstance(field, WholeField | RealField | OwnNumberField):
        raise numba.TypingError(f"compiled code may fill an array, but not replace `{name}`")
    value = context.cast(builder, value, given, field.type)
    if isinstance(field, OwnNumberField):
        builder.store(value, _own_number(context, builder, kind, this, field))
    else:
        builder.store(value, _word(builder, record, field.offset, value.type))


@extending.intrinsic  # type: ignore[untyped-decorator]
def _member(typing: Any, record: Any, index: Any, start: Any, arms: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, words: Any) -> Any:
        member = _MEMBER(None)
        for place, word in enumerate(words):
            member = builder.insert_value(member, word, place)
        builder.assume(builder.icmp_signed(">", words[_ARMS], WORD(0)))
        return member

    return MemberType(record.record)(record, *[types.int64] * 3), generate


def choose_for(state: Any, learner: int) -> Any:
    """One learner's choice. Members see only their own state, and other records are told whose."""
    if isinstance(state, Members):
        return state.at(learner).choose()  # type: ignore[attr-defined]
    return state.choose(learner)


def learn_for(state: Any, learner: int, feedback: Any) -> None:
    if isinstance(state, Members):
        state.at(learner).learn(feedback)  # type: ignore[attr-defined]
    else:
        state.learn(learner, feedback)


_INLINED = {"jit_options": OPTIONS | {"forceinline": True}, "strict": False}


@extending.overload(choose_for, **_INLINED)  # type: ignore[untyped-decorator]
def _choose_for(state: Any, learner: Any) -> Any:
    if issubclass(state.record, Members):
        return lambda state, learner: _at(state, learner).choose()
    return lambda state, learner: state.choose(learner)


@extending.overload(learn_for, **_INLINED)  # type: ignore[untyped-decorator]
def _learn_for(state: Any, learner: Any, feedback: Any) -> Any:
    if issubclass(state.record, Members):
        return lambda state, learner, feedback: _at(state, learner).learn(feedback)
    return lambda state, learner, feedback: state.learn(learner, feedback)


@inline
def _at(state: Any, learner: int) -> Any:
    index = numba.uint64(learner)
    return _member(state, learner, state.starts[index], state.sizes[index])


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
