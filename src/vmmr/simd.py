"""Eight-lane vectors for Numba kernels.

Numba vectorises simple loops, but it keeps no tile of sums in registers and never multiplies
bytes as bytes. The functions here, which exist only inside a `@kernel`, do both. They emit
portable LLVM, which is lowered to whatever the processor has, with the same integer results.

A vector holds eight float32 or eight int32, and has `+`, `-`, `*` and `/`. Integers wrap
around. Offsets count elements of a C-contiguous array and are not checked.
"""

import operator
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, models, overload, register_model

LANES = 8
_SOURCE = zlib.crc32(Path(__file__).read_bytes())
_I32 = ir.IntType(32)
_HALVES = ir.VectorType(ir.IntType(16), 2 * LANES)


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first use, keep the machine code on disk, and run without the GIL."""
    # Numba's cache tells processors apart, but notices an edit only in the kernel's own file.
    function.__qualname__ += f"_{_SOURCE:x}"
    compiled = numba.njit(function, nogil=True, error_model="numpy")
    with suppress(RuntimeError):  # neither the package nor the home folder can be written to
        compiled.enable_caching()
    return compiled


def inlined(function: Callable[..., Any]) -> Callable[..., Any]:
    """A part of a kernel of the same file, which costs no call."""
    return numba.njit(function, forceinline=True, error_model="numpy")


class _Vector(types.Type):
    def __init__(self, lane: Any, llvm_lane: Any) -> None:
        self.lane = lane
        self.llvm = ir.VectorType(llvm_lane, LANES)
        super().__init__(name=f"{lane}x{LANES}")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: _Vector) -> None:
        super().__init__(manager, vector, vector.llvm)


_FLOATS = _Vector(types.float32, ir.FloatType())
_INTS = _Vector(types.int32, _I32)


def _vector_of(scalar: Any) -> _Vector:
    return _FLOATS if isinstance(scalar, types.Float) else _INTS


def _emit(result: Any, arguments: tuple[Any, ...], build: Callable[..., Any]) -> Any:
    """What `@intrinsic` returns, for an operation that needs only the builder."""
    return result(*arguments), lambda context, builder, signature, values: build(builder, *values)


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    signature = ir.FunctionType(result, [value.type for value in values])
    function = cgutils.get_or_insert_function(builder.module, signature, name)
    return builder.call(function, values)


def _address(context: Any, builder: Any, signature: Any, values: Any, pointee: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, values[0])
    return builder.bitcast(builder.gep(array.data, [values[1]]), pointee.as_pointer())


def _repeat(builder: Any, scalar: Any) -> Any:
    empty = ir.VectorType(scalar.type, LANES)(None)
    first = builder.insert_element(empty, scalar, _I32(0))
    return builder.shuffle_vector(first, empty, _INTS.llvm(None))


@intrinsic
def load(typing: Any, array: Any, offset: Any) -> Any:
    """The 32 bytes at `offset`. From an array of bytes, that is four of them to a lane."""
    vector = _vector_of(array.dtype)

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature, values, vector.llvm)
        return builder.load(address, align=1, typ=vector.llvm)

    return vector(array, types.intp), build


@intrinsic
def load_repeated(typing: Any, array: Any, offset: Any) -> Any:
    """The four bytes at `offset`, in every lane."""
    vector = _vector_of(array.dtype)

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature, values, vector.llvm.element)
        return _repeat(builder, builder.load(address, align=1, typ=vector.llvm.element))

    return vector(array, types.intp), build


@intrinsic
def load_widened(typing: Any, array: Any, offset: Any) -> Any:
    """The eight unsigned bytes at `offset`, as floats."""
    eight = ir.VectorType(ir.IntType(8), LANES)

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature, values, eight)
        return builder.uitofp(builder.load(address, align=1, typ=eight), _FLOATS.llvm)

    return _FLOATS(array, types.intp), build


@intrinsic
def store(typing: Any, array: Any, offset: Any, vector: Any) -> Any:
    """Write the eight lanes at `offset`. Into an array of bytes, the low byte of each."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        value = values[2]
        if array.dtype.bitwidth == 8:
            value = builder.trunc(value, ir.VectorType(ir.IntType(8), LANES))
        builder.store(value, _address(context, builder, signature, values, value.type), align=1)

    return types.void(array, types.intp, vector), build


@intrinsic
def add_four(typing: Any, array: Any, offset: Any, vector: Any) -> Any:
    """Add the first four lanes to the four floats at `offset`."""
    half = ir.VectorType(ir.FloatType(), 4)

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature, values, half)
        low = builder.shuffle_vector(values[2], values[2], ir.VectorType(_I32, 4)([0, 1, 2, 3]))
        builder.store(builder.fadd(builder.load(address, align=1, typ=half), low), address, align=1)

    return types.void(array, types.intp, _FLOATS), build


@intrinsic
def four(typing: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    """These floats in the first four lanes, and zeros in the others."""

    def build(builder: Any, *scalars: Any) -> Any:
        vector = _FLOATS.llvm(None)
        for lane, scalar in enumerate(scalars):
            vector = builder.insert_element(vector, scalar, _I32(lane))
        return vector

    return _emit(_FLOATS, (types.float32,) * 4, build)


@intrinsic
def splat(typing: Any, scalar: Any) -> Any:
    """`scalar` in every lane."""
    vector = _vector_of(scalar)
    return _emit(vector, (vector.lane,), _repeat)


@intrinsic
def to_floats(typing: Any, vector: Any) -> Any:
    return _emit(_FLOATS, (_INTS,), lambda builder, value: builder.sitofp(value, _FLOATS.llvm))


@intrinsic
def to_ints(typing: Any, vector: Any) -> Any:
    """Rounds towards zero."""
    return _emit(_INTS, (_FLOATS,), lambda builder, value: builder.fptosi(value, _INTS.llvm))


@intrinsic
def sqrt(typing: Any, vector: Any) -> Any:
    return _emit(_FLOATS, (_FLOATS,), lambda b, x: _call(b, "llvm.sqrt.v8f32", x.type, x))


@intrinsic
def total(typing: Any, vector: Any) -> Any:
    """The sum of the lanes, taken pairwise so that it rounds alike on every processor."""

    def build(builder: Any, value: Any) -> Any:
        add = builder.fadd if vector == _FLOATS else builder.add
        for distance in (4, 2, 1):
            partners = _INTS.llvm([lane ^ distance for lane in range(LANES)])
            value = add(value, builder.shuffle_vector(value, value, partners))
        return builder.extract_element(value, _I32(0))

    return _emit(vector.lane, (vector,), build)


def _choice(comparison: str) -> Any:
    @intrinsic
    def choose(typing: Any, a: Any, b: Any) -> Any:
        def build(builder: Any, x: Any, y: Any) -> Any:
            compare = builder.fcmp_ordered if a == _FLOATS else builder.icmp_signed
            return builder.select(compare(comparison, x, y), x, y)

        return _emit(a, (a, a), build)

    return choose


minimum = _choice("<")
maximum = _choice(">")


@intrinsic
def add_products(typing: Any, sums: Any, a: Any, b: Any) -> Any:
    """Multiply 32 bytes by 32 bytes, and add each pair of products to a 16-bit half of `sums`.

    The bytes must be below 128, and the caller must keep every half below 65,536.
    """

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if "+avx2" in context.codegen().magic_tuple()[2]:
            x, y = (builder.bitcast(v, ir.VectorType(ir.IntType(8), 32)) for v in values[1:])
            pairs = _call(builder, "llvm.x86.avx2.pmadd.ub.sw", _HALVES, x, y)
        else:
            x, y = (builder.bitcast(v, _HALVES) for v in values[1:])
            low = builder.mul(*(builder.and_(v, _HALVES(255)) for v in (x, y)))
            high = builder.mul(*(builder.lshr(v, _HALVES(8)) for v in (x, y)))
            pairs = builder.add(low, high)
        return builder.bitcast(builder.add(builder.bitcast(values[0], _HALVES), pairs), _INTS.llvm)

    return _INTS(_INTS, _INTS, _INTS), build


@intrinsic
def add_dots(typing: Any, sums: Any, a: Any, b: Any) -> Any:
    """Add to each lane the dot product of its four bytes of `a`, below 128, and of `b`, signed."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        features = set(context.codegen().magic_tuple()[2].split(","))
        if "+avxvnni" in features or {"+avx512vnni", "+avx512vl"} <= features:
            return _call(builder, "llvm.x86.avx512.vpdpbusd.256", _INTS.llvm, *values)
        if "+avx2" in features:
            x, y = (builder.bitcast(v, ir.VectorType(ir.IntType(8), 32)) for v in values[1:])
            pairs = _call(builder, "llvm.x86.avx2.pmadd.ub.sw", _HALVES, x, y)
            dots = _call(builder, "llvm.x86.avx2.pmadd.wd", _INTS.llvm, pairs, _HALVES(1))
            return builder.add(values[0], dots)
        result = values[0]
        for shift in (0, 8, 16, 24):
            x, y = (builder.ashr(builder.shl(v, v.type(shift)), v.type(24)) for v in values[1:])
            result = builder.add(result, builder.mul(x, y))
        return result

    return _INTS(_INTS, _INTS, _INTS), build


@intrinsic
def join_halves(typing: Any, sums: Any) -> Any:
    """For each lane, the sum of its two unsigned 16-bit halves."""

    def build(builder: Any, x: Any) -> Any:
        return builder.add(builder.and_(x, x.type(0xFFFF)), builder.lshr(x, x.type(16)))

    return _emit(_INTS, (_INTS,), build)


def _define_operator(python: Any, for_floats: str, for_ints: str) -> None:
    @intrinsic
    def apply(typing: Any, a: Any, b: Any) -> Any:
        instruction = for_floats if a == _FLOATS else for_ints
        return _emit(a, (a, a), lambda builder, x, y: getattr(builder, instruction)(x, y))

    @overload(python)
    def _(a, b):  # type: ignore[no-untyped-def] # noqa: ANN001, ANN202  (must match the lambda)
        return (lambda a, b: apply(a, b)) if isinstance(a, _Vector) and a == b else None


_define_operator(operator.add, "fadd", "add")
_define_operator(operator.sub, "fsub", "sub")
_define_operator(operator.mul, "fmul", "mul")
_define_operator(operator.truediv, "fdiv", "sdiv")


@intrinsic
def absolute(typing: Any, vector: Any) -> Any:
    return _emit(_FLOATS, (_FLOATS,), lambda b, x: _call(b, "llvm.fabs.v8f32", x.type, x))
