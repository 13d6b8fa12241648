"""Eight doubles that a kernel holds as one value, so that + − × ÷ on them are single vector instructions.

The compiler vectorises long loops by itself. This is for a loop that is too short for that to pay.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model

LANES = 8

_VECTOR = ir.VectorType(ir.DoubleType(), LANES)


class _Lanes(types.Type):
    pass


_lanes = _Lanes("lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


@intrinsic
def load(_context: Any, array: Any, row: Any) -> Any:
    """A row of a C-ordered array of shape (rows, LANES)."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=8)

    return _lanes(array, types.int64), generate


@intrinsic
def store(_context: Any, array: Any, row: Any, _value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=8)

    return types.none(array, types.int64, _lanes), generate


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.gep(builder.bitcast(data, _VECTOR.as_pointer()), [arguments[1]])


def _spread(builder: Any, value: Any) -> Any:
    """A number in every lane."""
    if value.type == _VECTOR:
        return value
    first = builder.insert_element(_VECTOR(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


def _define(operation: Callable[[Any, Any], Any], instruction: str) -> None:
    @intrinsic
    def apply(_context: Any, left: Any, right: Any) -> Any:
        def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            return getattr(builder, instruction)(*(_spread(builder, argument) for argument in arguments))

        return _lanes(*(side if side == _lanes else types.float64 for side in (left, right))), generate

    @overload(operation)
    def choose(left, right):  # type: ignore[no-untyped-def]  # numba wants the two signatures alike
        return (lambda left, right: apply(left, right)) if _lanes in (left, right) else None


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
