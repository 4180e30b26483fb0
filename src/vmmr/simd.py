"""Vectors for Numba kernels.

Numba vectorises simple loops, but it keeps no tile of sums in registers and never multiplies
bytes as bytes. The functions here, which exist only inside a `@kernel`, do both. They emit
portable LLVM, which is lowered to whatever the processor has, with the same integer results.

A vector holds LANES float32 or int32, or WIDE int32, and has `+`, `-`, `*` and `/`. Integers wrap
around. Offsets count elements of a C-contiguous array and are not checked.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.registry import cpu_target
from numba.extending import intrinsic, models, overload, register_model

# Of the processor that Numba compiles for, and by which it names what it caches.
_FEATURES = set(cpu_target.target_context.codegen().magic_tuple()[2].split(","))
_AVX2 = "+avx2" in _FEATURES
_VNNI_512 = {"+avx512vnni", "+avx512vl"} <= _FEATURES
_VNNI = _VNNI_512 or "+avxvnni" in _FEATURES

LANES = 8
WIDE = 16 if _VNNI_512 else LANES  # the most lanes whose bytes one instruction multiplies

_I32 = ir.IntType(32)
_BYTES = ir.VectorType(ir.IntType(8), 4 * LANES)
_HALVES = ir.VectorType(ir.IntType(16), 2 * LANES)


class _Vector(types.Type):
    def __init__(self, lane: Any, llvm_lane: Any, lanes: int) -> None:
        self.lane = lane
        self.llvm = ir.VectorType(llvm_lane, lanes)
        super().__init__(name=f"{lane}x{lanes}")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: _Vector) -> None:
        super().__init__(manager, vector, vector.llvm)


_FLOATS = _Vector(types.float32, ir.FloatType(), LANES)
_INTS = _Vector(types.int32, _I32, LANES)
_WIDE_INTS = _Vector(types.int32, _I32, WIDE)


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


def _repeat(builder: Any, scalar: Any, lanes: int) -> Any:
    empty = ir.VectorType(scalar.type, lanes)(None)
    first = builder.insert_element(empty, scalar, _I32(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(_I32, lanes)(None))


def _makers(ints: _Vector) -> tuple[Any, Any, Any]:
    def vector_of(scalar: Any) -> _Vector:
        return _FLOATS if isinstance(scalar, types.Float) else ints

    @intrinsic
    def load(typing: Any, array: Any, offset: Any) -> Any:
        """The elements from `offset` on. From an array of bytes, four of them to a lane."""
        vector = vector_of(array.dtype)

        def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            address = _address(context, builder, signature, values, vector.llvm)
            return builder.load(address, align=1, typ=vector.llvm)

        return vector(array, types.intp), build

    @intrinsic
    def load_repeated(typing: Any, array: Any, offset: Any) -> Any:
        """The four bytes at `offset`, in every lane."""
        vector = vector_of(array.dtype)

        def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            address = _address(context, builder, signature, values, vector.llvm.element)
            value = builder.load(address, align=1, typ=vector.llvm.element)
            return _repeat(builder, value, vector.llvm.count)

        return vector(array, types.intp), build

    @intrinsic
    def splat(typing: Any, scalar: Any) -> Any:
        """`scalar` in every lane."""
        vector = vector_of(scalar)
        return _emit(vector, (vector.lane,), lambda b, x: _repeat(b, x, vector.llvm.count))

    return load, load_repeated, splat


load, load_repeated, splat = _makers(_INTS)
wide_load, wide_load_repeated, wide_splat = _makers(_WIDE_INTS)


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
    """Write the lanes at `offset`. Into an array of bytes, the low byte of each."""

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
def absolute(typing: Any, vector: Any) -> Any:
    return _emit(_FLOATS, (_FLOATS,), lambda b, x: _call(b, "llvm.fabs.v8f32", x.type, x))


@intrinsic
def total(typing: Any, vector: Any) -> Any:
    """The sum of the lanes, taken pairwise so that it rounds alike on every processor."""

    def build(builder: Any, value: Any) -> Any:
        add = builder.fadd if vector == _FLOATS else builder.add
        lanes = vector.llvm.count
        for distance in (each for each in (8, 4, 2, 1) if each < lanes):
            partners = ir.VectorType(_I32, lanes)([lane ^ distance for lane in range(lanes)])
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


def _by_vnni(builder: Any, sums: Any, a: Any, b: Any) -> Any:
    return _call(builder, f"llvm.x86.avx512.vpdpbusd.{32 * sums.type.count}", sums.type, sums, a, b)


def _pairs_by_avx2(builder: Any, a: Any, b: Any) -> Any:
    operands = (builder.bitcast(each, _BYTES) for each in (a, b))
    return _call(builder, "llvm.x86.avx2.pmadd.ub.sw", _HALVES, *operands)


@intrinsic
def add_products(typing: Any, sums: Any, a: Any, b: Any) -> Any:
    """Add each lane's four products of bytes below 128 to `sums`, which only `finished` can read.

    Without VNNI a lane keeps two sums of 16 bits, of its first two bytes and of its last two.
    The caller must keep both below 65,536.
    """

    def build(builder: Any, earlier: Any, x: Any, y: Any) -> Any:
        if _VNNI:
            return _by_vnni(builder, earlier, x, y)
        if _AVX2:
            pairs = _pairs_by_avx2(builder, x, y)
        else:
            both = [builder.bitcast(each, _HALVES) for each in (x, y)]
            low = builder.mul(*(builder.and_(each, _HALVES(255)) for each in both))
            high = builder.mul(*(builder.lshr(each, _HALVES(8)) for each in both))
            pairs = builder.add(low, high)
        return builder.bitcast(builder.add(builder.bitcast(earlier, _HALVES), pairs), _INTS.llvm)

    return _emit(sums, (sums,) * 3, build)


@intrinsic
def finished(typing: Any, sums: Any) -> Any:
    """What `add_products` has added up, as an integer in each lane."""

    def build(builder: Any, x: Any) -> Any:
        if _VNNI:
            return x
        return builder.add(builder.and_(x, x.type(0xFFFF)), builder.lshr(x, x.type(16)))

    return _emit(sums, (sums,), build)


@intrinsic
def add_dots(typing: Any, sums: Any, a: Any, b: Any) -> Any:
    """Add to each lane the dot product of its four bytes of `a`, below 128, and of `b`, signed."""

    def build(builder: Any, result: Any, x: Any, y: Any) -> Any:
        if _VNNI:
            return _by_vnni(builder, result, x, y)
        if _AVX2:
            pairs = _pairs_by_avx2(builder, x, y)
            dots = _call(builder, "llvm.x86.avx2.pmadd.wd", _INTS.llvm, pairs, _HALVES(1))
            return builder.add(result, dots)
        for shift in (0, 8, 16, 24):
            both = (builder.ashr(builder.shl(v, v.type(shift)), v.type(24)) for v in (x, y))
            result = builder.add(result, builder.mul(*both))
        return result

    return _emit(_INTS, (_INTS,) * 3, build)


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
