"""Vector plumbing: a set of 512 bits that Numba's kernels can keep in registers.

A bitset is `WORDS` words of 32 bits, and is stored as one row of a `uint32` array. LLVM lays it
over as many registers as the CPU needs. Only `append_words` differs between CPUs:

    avx512    16 words a step, with the CPU's own compress instruction
    avx2       8 words a step, with a permutation looked up by which words are to be kept
    portable   one word a step, without branches

The path follows from the CPU name and features that Numba compiles for and from nothing else.
Both are in the key of Numba's cache, which therefore never hands one path's code to another.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, cast

import numpy as np
from llvmlite import binding, ir
from numba.core import cgutils, registry, types
from numba.extending import intrinsic, models, register_model
from numpy.typing import NDArray

WORDS = 16
BITS = 32 * WORDS

Words = NDArray[np.uint32]
Numbers = NDArray[np.int64]
Flag = NDArray[np.uint8]

_I32, _I64 = ir.IntType(32), ir.IntType(64)
_VECTOR = ir.VectorType(_I32, WORDS)


class Bitset(types.Type):  # type: ignore[misc]
    """The Numba type of a bitset. Its values exist only inside kernels."""

    def __init__(self) -> None:
        super().__init__(name="Bitset")


@register_model(Bitset)
class _BitsetModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, numba_type: Bitset) -> None:
        super().__init__(manager, numba_type, _VECTOR)


@cache
def vector_path() -> str:
    """The path for the CPU that Numba compiles for: `avx512`, `avx2` or `portable`."""
    # A CPU's name implies features that no list shows, so see how LLVM adds two wide vectors.
    triple, cpu, features = registry.cpu_target.target_context.codegen().magic_tuple()
    machine = binding.Target.from_triple(triple).create_target_machine(cpu, features)
    module = ir.Module()
    add = ir.Function(module, ir.FunctionType(_VECTOR, [_VECTOR, _VECTOR]), "add")
    builder = ir.IRBuilder(add.append_basic_block())
    builder.ret(builder.add(*add.args))
    assembly = machine.emit_assembly(binding.parse_assembly(str(module)))
    additions = "".join(line for line in assembly.splitlines() if "vpaddd" in line)
    return "avx512" if "zmm" in additions else "avx2" if "ymm" in additions else "portable"


def _operation(result: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Make a kernel operation of `emit(builder, *arguments)`. An array arrives as a pointer."""

    def decorate(emit: Callable[..., Any]) -> Callable[..., Any]:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            def lower(value: Any, kind: Any) -> Any:
                if isinstance(kind, types.Array):
                    return context.make_array(kind)(context, builder, value).data
                if isinstance(kind, types.Integer):
                    return context.cast(builder, value, kind, types.int64)
                return value

            arguments = cgutils.unpack_tuple(builder, values[0])
            return emit(builder, *map(lower, arguments, signature.args[0]))

        def declare(context: Any, *kinds: Any) -> Any:
            return result(types.StarArgTuple.from_types(kinds)), generate

        return cast(Callable[..., Any], intrinsic(declare))

    return decorate


@_operation(Bitset())
def load(builder: Any, bitsets: Any, row: Any) -> Any:
    """`load(bitsets, row)`: the bitset in a row of a C-ordered array."""
    return builder.load(_address(builder, bitsets, builder.mul(row, _I64(WORDS)), _VECTOR), align=4)


@_operation(types.void)
def store(builder: Any, bitsets: Any, row: Any, bitset: Any) -> None:
    """`store(bitsets, row, bitset)`: the reverse of `load`."""
    _write(builder, bitsets, builder.mul(row, _I64(WORDS)), bitset)


@_operation(Bitset())
def both(builder: Any, first: Any, second: Any) -> Any:
    """`both(first, second)`: the intersection of two bitsets."""
    return builder.and_(first, second)


@_operation(types.int64)
def lowest_bit(builder: Any, number: Any) -> Any:
    """`lowest_bit(number)`: the position of the lowest 1 in a number that is not 0."""
    return builder.cttz(number, cgutils.true_bit)


@_operation(types.boolean)
def is_raised(builder: Any, flag: Any) -> Any:
    """`is_raised(flag)`: whether another thread has set the first byte of an array."""
    return cgutils.is_not_null(builder, builder.load_atomic(flag, "monotonic", 1))


@_operation(types.int64)
def append_words(builder: Any, bitset: Any, tag: Any, words: Any, tags: Any, size: Any) -> Any:
    """`append_words(bitset, tag, words, tags, size)`: queue the words of a bitset that are not 0.

    Word i goes to the end of `words[:size]`, and `tag + 32 * i` to the end of `tags[:size]`.
    Returns the new size. Both arrays need room for `WORDS` more, however few are kept.
    """
    width, compress = _PATHS[vector_path()]
    step = ir.VectorType(_I32, width)
    tag = builder.insert_element(step(None), builder.trunc(tag, _I32), _I32(0))
    tag = _pick(builder, tag, [0] * width)
    for start in range(0, WORDS, width):
        some = _pick(builder, bitset, list(range(start, start + width)))
        keep = builder.icmp_unsigned("!=", some, step(None))
        kept, positions = compress(builder, some, keep)
        _write(builder, words, size, kept)
        positions = builder.add(positions, step([32 * start] * width))
        _write(builder, tags, size, builder.add(tag, positions))
        size = builder.add(size, builder.ctpop(_as_number(builder, keep)))
    return size


# Each path moves the words to keep to the front, and returns them with 32 × the lanes they were in.


def _compress_avx512(builder: Any, words: Any, keep: Any) -> tuple[Any, Any]:
    # Compressing straight into memory is very slow on AMD Zen 4, so this stays in registers.
    name = "llvm.x86.avx512.mask.compress.v16i32"
    positions = _VECTOR([32 * lane for lane in range(WORDS)])
    return _call(builder, name, words, words, keep), _call(builder, name, positions, words, keep)


def _compress_avx2(builder: Any, words: Any, keep: Any) -> tuple[Any, Any]:
    name = "backtrail_kept_lanes_first"
    if name not in builder.module.globals:
        orders = [sorted(range(8), key=lambda lane: not kept >> lane & 1) for kept in range(256)]
        table = ir.ArrayType(words.type, 256)([words.type(order) for order in orders])
        cgutils.global_constant(builder.module, name, table)
    entry = builder.gep(builder.module.globals[name], [_I64(0), _as_number(builder, keep)])
    order = builder.load(entry)
    positions = builder.mul(order, words.type([32] * 8))
    return _call(builder, "llvm.x86.avx2.permd", words, order), positions


def _compress_portable(builder: Any, words: Any, keep: Any) -> tuple[Any, Any]:
    return words, words.type([0])  # A single word that is not kept is overwritten by the next.


_PATHS = {
    "avx512": (16, _compress_avx512),
    "avx2": (8, _compress_avx2),
    "portable": (1, _compress_portable),
}


def _address(builder: Any, words: Any, index: Any, vector_type: Any) -> Any:
    return builder.bitcast(builder.gep(words, [index]), vector_type.as_pointer())


def _write(builder: Any, words: Any, index: Any, vector: Any) -> None:
    builder.store(vector, _address(builder, words, index, vector.type), align=4)


def _pick(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_I32, len(lanes))(lanes))


def _as_number(builder: Any, flags: Any) -> Any:
    return builder.zext(builder.bitcast(flags, ir.IntType(flags.type.count)), _I64)


def _call(builder: Any, name: str, *arguments: Any) -> Any:
    """Call an LLVM intrinsic whose result has the type of its first argument."""
    kind = ir.FunctionType(arguments[0].type, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


def new_flag() -> Flag:
    """A flag that kernels watch. `flag[0] = 1` raises it."""
    return np.zeros(1, np.uint8)


def empty_bitsets(count: int) -> Words:
    """Room for `count` bitsets, none of which straddles two cache lines."""
    words = np.empty((count + 1) * WORDS, np.uint32)
    start = -words.ctypes.data % 64 // 4
    return words[start : start + count * WORDS].reshape(count, WORDS)
