"""Vector plumbing: sixteen words of 32 bits that Numba's kernels can treat as one value.

Kernels `load` a vector from an array, and apply `& | ^ + * >>` to all its words at once. LLVM lays
it over as many registers as the CPU needs. Only `majority` and `append_nonzero` differ by *path*:

    avx512    ternary logic, and the CPU's own instruction to compress 16 words
    avx2      8 words a step, with a permutation looked up by which words are to be kept
    portable  one word a step, without branches

The path follows from the CPU name and features that Numba compiles for and from nothing else.
Both are in the key of Numba's cache, which therefore never hands one path's code to another.
"""

import operator
from collections.abc import Callable
from functools import cache
from typing import Any, cast

import numpy as np
from llvmlite import binding, ir
from numba.core import cgutils, registry, types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

WORDS = 16
LANES = 32 * WORDS  # A vector's bits.

Words = NDArray[np.uint32]
Numbers = NDArray[np.int64]
Flag = NDArray[np.uint8]

signed = cast(Callable[[Any], int], np.int64)  # Numba keeps a narrow or unsigned word as it is.

_I32, _I64 = ir.IntType(32), ir.IntType(64)
_VECTOR = ir.VectorType(_I32, WORDS)
_POINTER = ir.PointerType()


def new_flag() -> Flag:
    """A flag that kernels watch. `flag[0] = 1` raises it."""
    return np.zeros(1, np.uint8)


def empty_words(count: int) -> Words:
    """Room for so many words, aligned so that no vector of them straddles two cache lines."""
    words = np.empty(count + WORDS, np.uint32)
    start = -words.ctypes.data % 64 // 4
    return words[start : start + count]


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


class Vector(types.Type):  # type: ignore[misc]
    """The Numba type of a vector. Its values exist only inside kernels."""

    def __init__(self) -> None:
        super().__init__(name="Vector")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, numba_type: Vector) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def _operation(result: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Make a kernel operation of `emit(builder, *arguments)`. An array arrives as a pointer."""

    def decorate(emit: Callable[..., Any]) -> Callable[..., Any]:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            def lower(value: Any, kind: Any) -> Any:
                if isinstance(kind, types.Array):
                    data = context.make_array(kind)(context, builder, value).data
                    return _opaque(builder, data)
                if isinstance(kind, types.Integer):
                    return context.cast(builder, value, kind, types.int64)
                return value

            arguments = cgutils.unpack_tuple(builder, values[0])
            return emit(builder, *map(lower, arguments, signature.args[0]))

        def declare(context: Any, *kinds: Any) -> Any:
            return result(types.StarArgTuple.from_types(kinds)), generate

        return cast(Callable[..., Any], intrinsic(declare))

    return decorate


def _word_by_word(operation: Callable[[Any, Any], Any], instruction: str) -> None:
    """Let kernels write `vector & vector`, and `vector & number` with the number repeated."""

    def result_type(left: Any, right: Any) -> Vector | None:
        return left if isinstance(left, Vector) else None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        left, right = values
        if right.type != _VECTOR:
            right = _repeat(builder, context.cast(builder, right, signature.args[1], types.int64))
        return getattr(builder, instruction)(left, right)

    type_callable(operation)(lambda context: result_type)
    lower_builtin(operation, Vector, Vector)(emit)
    lower_builtin(operation, Vector, types.Integer)(emit)


_word_by_word(operator.and_, "and_")
_word_by_word(operator.or_, "or_")
_word_by_word(operator.xor, "xor")
_word_by_word(operator.add, "add")
_word_by_word(operator.mul, "mul")
_word_by_word(operator.rshift, "lshr")


@_operation(Vector())
def load(builder: Any, words: Any, start: Any) -> Any:
    """`load(words, start)`: the vector from word `start` on, in any C-ordered array."""
    return _read(builder, words, start)


@_operation(Vector())
def gather(builder: Any, words: Any, indices: Any) -> Any:
    """`gather(words, indices)`: the words at a vector of indices."""
    addresses = builder.gep(words, [indices], source_etype=_I32)
    addresses.type = ir.VectorType(_POINTER, WORDS)
    every = ir.VectorType(ir.IntType(1), WORDS)([1] * WORDS)
    return _call(builder, "masked.gather.v16i32.v16p0", _VECTOR, addresses, _I32(4), every, indices)


@_operation(types.void)
def store(builder: Any, words: Any, start: Any, vector: Any) -> None:
    """`store(words, start, vector)`: the reverse of `load`."""
    _write(builder, words, start, vector)


@_operation(Vector())
def repeated(builder: Any, word: Any) -> Any:
    """`repeated(word)`: a vector of sixteen such words."""
    return _repeat(builder, word)


@_operation(Vector())
def word_numbers(builder: Any) -> Any:
    """`word_numbers()`: the words 0, 1, 2, ..."""
    return _VECTOR(list(range(WORDS)))


@_operation(Vector())
def where_zero(builder: Any, test: Any, vector: Any) -> Any:
    """`where_zero(test, vector)`: the vector's words where those of `test` are 0, and else 0."""
    return builder.select(builder.icmp_unsigned("==", test, _VECTOR(None)), vector, _VECTOR(None))


@_operation(Vector())
def majority(builder: Any, a: Any, b: Any, c: Any) -> Any:
    """`majority(a, b, c)`: the bits that are 1 in two of three vectors, or in all."""
    if vector_path() == "avx512":  # One instruction, from its truth table. LLVM does not find it.
        return _call(builder, "x86.avx512.pternlog.d.512", _VECTOR, a, b, c, _I32(0b11101000))
    return builder.or_(builder.and_(a, b), builder.and_(builder.xor(a, b), c))


@_operation(types.int64)
def lowest_bit(builder: Any, number: Any) -> Any:
    """`lowest_bit(number)`: the position of the lowest 1 in a number that is not 0."""
    return builder.cttz(number, cgutils.true_bit)


@_operation(Vector())
def lowest_bits(builder: Any, vector: Any) -> Any:
    """`lowest_bits(vector)`: `lowest_bit` of every word."""
    # Few CPUs have an instruction for it, but it is the exponent of that bit as a float.
    lowest = builder.and_(vector, builder.sub(_VECTOR(None), vector))
    as_float = builder.sitofp(lowest, ir.VectorType(ir.FloatType(), WORDS))
    exponent = builder.lshr(builder.bitcast(as_float, _VECTOR), _VECTOR([23] * WORDS))
    return builder.and_(builder.sub(exponent, _VECTOR([127] * WORDS)), _VECTOR([31] * WORDS))


@_operation(types.void)
def transpose(builder: Any, words: Any, start: Any) -> None:
    """`transpose(words, start)`: bit-slice 512 words in place, into 32 vectors.

    Bit d of word 16b + w becomes bit b of word w in the d-th vector.
    """
    for first in range(8):  # A few vectors at a time, which fit the registers.
        _swap_blocks(builder, words, start, range(first, 32, 8), (16, 8))
    for first in range(0, 32, 8):
        _swap_blocks(builder, words, start, range(first, first + 8), (4, 2, 1))


@_operation(types.void)
def transpose_halves(builder: Any, words: Any, start: Any) -> None:
    """`transpose_halves(words, start)`: the same for 16 vectors, in each half of a word apart."""
    _swap_blocks(builder, words, start, range(16), (8, 4, 2, 1))


def _swap_blocks(builder: Any, words: Any, start: Any, rows: range, sizes: tuple[int, ...]) -> None:
    """A bit matrix is transposed by swapping the blocks off its diagonal, and so on within each."""
    starts = {row: builder.add(start, _I64(row * WORDS)) for row in rows}
    vectors = {row: _read(builder, words, starts[row]) for row in rows}
    for size in sizes:
        lower = sum(1 << bit for bit in range(32) if not bit & size)
        low, high, shift = (_VECTOR([word] * WORDS) for word in (lower, lower << size, size))
        for row in (row for row in rows if not row & size):
            a, b = vectors[row], vectors[row + size]
            vectors[row] = _blend(builder, high, builder.shl(b, shift), a)
            vectors[row + size] = _blend(builder, low, builder.lshr(a, shift), b)
    for row in rows:
        _write(builder, words, starts[row], vectors[row])


@_operation(types.void)
def prefetch(builder: Any, words: Any, start: Any) -> None:
    """`prefetch(words, start)`: begin to bring that vector into the cache, and do not wait."""
    to_read_soon = _I32(0), _I32(3), _I32(1)
    _call(builder, "prefetch.p0", ir.VoidType(), _address(builder, words, start), *to_read_soon)


@_operation(types.boolean)
def is_raised(builder: Any, flag: Any) -> Any:
    """`is_raised(flag)`: whether another thread has set the first byte of an array."""
    first_byte = builder.load_atomic(flag, "monotonic", 1, typ=ir.IntType(8))
    return cgutils.is_not_null(builder, first_byte)


@_operation(types.int64)
def append_nonzero(
    builder: Any, vector: Any, its_tags: Any, words: Any, tags: Any, size: Any
) -> Any:
    """`append_nonzero(vector, its_tags, words, tags, size)`: queue the words that are not 0.

    They go to the end of `words[:size]`, and their words of `its_tags` to that of `tags[:size]`.
    Returns the new size. Both arrays need room for `WORDS` more, however few are kept.
    """
    width, compress = _PATHS[vector_path()]
    for start in range(0, WORDS, width):
        places = list(range(start, start + width))
        some, their_tags = _pick(builder, vector, places), _pick(builder, its_tags, places)
        keep = builder.icmp_unsigned("!=", some, some.type(None))
        _write(builder, words, size, compress(builder, some, keep))
        _write(builder, tags, size, compress(builder, their_tags, keep))
        size = builder.add(size, builder.ctpop(_as_number(builder, keep)))
    return size


# Each path moves the words to keep to the front.


def _compress_avx512(builder: Any, words: Any, keep: Any) -> Any:
    # Compressing straight into memory is very slow on AMD Zen 4, so this stays in registers.
    return _call(builder, "x86.avx512.mask.compress.v16i32", _VECTOR, words, words, keep)


def _compress_avx2(builder: Any, words: Any, keep: Any) -> Any:
    name = "backtrail_kept_places_first"
    if name not in builder.module.globals:
        orders = [sorted(range(8), key=lambda place: not kept >> place & 1) for kept in range(256)]
        table = ir.ArrayType(words.type, 256)([words.type(order) for order in orders])
        cgutils.global_constant(builder.module, name, table)
    orders = _opaque(builder, builder.module.globals[name])
    entry = builder.gep(orders, [_as_number(builder, keep)], source_etype=words.type)
    return _call(builder, "x86.avx2.permd", words.type, words, builder.load(entry, typ=words.type))


def _compress_portable(builder: Any, words: Any, keep: Any) -> Any:
    return words  # A single word that is not kept is overwritten by the next.


_PATHS = {
    "avx512": (16, _compress_avx512),
    "avx2": (8, _compress_avx2),
    "portable": (1, _compress_portable),
}


def _opaque(builder: Any, pointer: Any) -> Any:
    """Numba still hands out typed pointers, which llvmlite is to drop. LLVM folds this away."""
    return builder.inttoptr(builder.ptrtoint(pointer, _I64), _POINTER)


def _address(builder: Any, words: Any, index: Any) -> Any:
    return builder.gep(words, [index], source_etype=_I32)


def _read(builder: Any, words: Any, index: Any) -> Any:
    return builder.load(_address(builder, words, index), align=4, typ=_VECTOR)


def _write(builder: Any, words: Any, index: Any, vector: Any) -> None:
    builder.store(vector, _address(builder, words, index), align=4)


def _repeat(builder: Any, number: Any) -> Any:
    first = builder.insert_element(_VECTOR(None), builder.trunc(number, _I32), _I32(0))
    return _pick(builder, first, [0] * WORDS)


def _pick(builder: Any, vector: Any, places: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_I32, len(places))(places))


def _as_number(builder: Any, flags: Any) -> Any:
    return builder.zext(builder.bitcast(flags, ir.IntType(flags.type.count)), _I64)


def _blend(builder: Any, mask: Any, inside: Any, outside: Any) -> Any:
    return builder.or_(builder.and_(inside, mask), builder.and_(outside, builder.not_(mask)))


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    """Call one of LLVM's intrinsics."""
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}")
    return builder.call(function, arguments)
