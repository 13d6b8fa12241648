"""How hot loops are compiled, and an exponential that lets them vectorise."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba
import numpy as np
from numba.extending import intrinsic

from softmargin.kernel_cache import check_cache, outside_folder

Function = TypeVar("Function", bound=Callable[..., Any])

check_cache()  # every module with kernels imports this one first


def _compile(function: Function, **options: Any) -> Function:
    # numba reads this setting as it wraps a function. The user's own functions keep their place.
    theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(outside_folder() or "")
    try:
        # nogil lets a job's heartbeat and other fits run; NumPy's error model drops the checks on division.
        return numba.njit(nogil=True, cache=True, error_model="numpy", **options)(function)
    finally:
        numba.config.CACHE_DIR = theirs


def kernel(function: Function) -> Function:
    return _compile(function)


def fast_kernel(function: Function) -> Function:
    """A kernel whose sums may be reordered. Unlike full fastmath, this keeps the checks for NaN."""
    return _compile(function, fastmath={"reassoc", "contract", "nsz"})


def inlined(function: Function) -> Function:
    """A small step of a kernel's inner loop, where a call would prevent vectorising."""
    return _compile(function, forceinline=True, fastmath={"contract"})


@intrinsic
def _times_power_of_two(_context: Any, value: Any, shifted_exponent: Any) -> Any:
    """Adds the integer in the low bits of `shifted_exponent` to the exponent field of `value`."""
    integer = numba.types.Integer.from_bitwidth(value.bitwidth)
    mantissa_bits = np.finfo(value.name).nmant

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        bits = context.get_value_type(integer)
        number, exponent = (builder.bitcast(argument, bits) for argument in arguments)
        scaled = builder.add(number, builder.shl(exponent, bits(mantissa_bits)))
        return builder.bitcast(scaled, arguments[0].type)

    return value(value, value), generate


@inlined
def exp64(x: Any) -> Any:
    """exp(x) to a relative 1e-12, with x clamped to ±700."""
    x = x if x > -700.0 else -700.0
    x = x if x < 700.0 else 700.0
    rounder = 1.5 * 2.0**52  # adding this leaves the nearest integer in the low bits
    shifted = x * 1.4426950408889634 + rounder
    r = x - (shifted - rounder) * 0.6931471805599453
    tail = 1 / 720 + r * (1 / 5040 + r * (1 / 40320 + r * (1 / 362880 + r * (1 / 3628800))))
    series = 1.0 + r * (1.0 + r * (1 / 2 + r * (1 / 6 + r * (1 / 24 + r * (1 / 120 + r * tail)))))
    return _times_power_of_two(series, shifted)


@inlined
def exp32(x: Any) -> Any:
    """exp(x) in single precision, with x clamped to ±40 so that products never turn subnormal and slow."""
    single = np.float32
    x = x if x > single(-40) else single(-40)
    x = x if x < single(40) else single(40)
    rounder = single(1.5 * 2.0**23)
    shifted = x * single(1.4426950408889634) + rounder
    r = x - (shifted - rounder) * single(0.6931471805599453)
    tail = single(1 / 6) + r * (single(1 / 24) + r * (single(1 / 120) + r * single(1 / 720)))
    series = single(1) + r * (single(1) + r * (single(1 / 2) + r * tail))
    return _times_power_of_two(series, shifted)
