"""Every operation of the IR: its operands, its meaning, its cost class and how it simplifies.

A target's TOML file spells those that it has.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from operator import add, sub
from typing import Any, Literal

from ..algebra import gf2
from . import meanings, simplify
from .nodes import Buffer, Function, Shape, Value, Variable
from .words import Words, signed, to_bytes


@dataclass(frozen=True)
class Operation:
    """One row of the table. What `meaning` takes depends on `span`:

    word      It takes the attribute, the word size, and one word of each operand.
    block     It takes the attribute, and a two-word block of each operand.
    register  It takes the result's shape, and each whole operand.
    state     The operation reads or changes memory or control, so the interpreter runs it.
    elements  The operands are field elements or points. Passes turn it into calls.
    """

    span: Literal["word", "block", "register", "state", "elements"]
    arity: int | None  # None for any
    kind: str = ""  # the class that a target prices it in; free if empty
    meaning: Callable[..., Any] | None = None
    attr: type | None = None
    public: tuple[int, ...] = ()  # the operands that must not be secret
    converts: bool = False  # whether its operands may have another shape than its result
    commutes: bool = False
    neutral: int | None = None  # a last operand, or an attribute, that changes nothing
    absorbing: int | None = None  # a last operand that is then the result
    rule: Callable[..., Value | None] | None = None  # gives a simpler value, if there is one


_word, _block = partial(Operation, "word"), partial(Operation, "block")
_register, _state = partial(Operation, "register"), partial(Operation, "state")
_elements = partial(Operation, "elements")
_bitwise = partial(_word, 2, "logic", commutes=True)
_half_product = partial(_word, 2, "clmul", commutes=True)
_shift = partial(_word, 1, "shift", attr=int, neutral=0)
_conversion = partial(_word, 1, "", converts=True)
_shuffle = partial(_block, 2, "shuffle")
_MOVES = "", "_word", "_blocks", "_pair", "_big"
_LOW_52 = (1 << 52) - 1

OPERATIONS: dict[str, Operation] = {
    # Logic and sums
    "xor": _bitwise(lambda n, bits, a, b: a ^ b, neutral=0, rule=simplify.xor),
    "xor3": _word(3, "logic", lambda n, bits, a, b, c: a ^ b ^ c),
    "and": _bitwise(lambda n, bits, a, b: a & b, neutral=-1, absorbing=0, rule=simplify.masks),
    "or": _bitwise(lambda n, bits, a, b: a | b, neutral=0),
    "add": _bitwise(lambda n, bits, a, b: a + b, neutral=0),
    "sub": _word(2, "logic", lambda n, bits, a, b: a - b, neutral=0),
    "equal": _word(2, "logic", lambda n, bits, a, b: -(a == b)),
    "less": _word(2, "logic", lambda n, bits, a, b: int(a < b), public=(0, 1)),
    "add_halves": _word(2, "logic", meanings.by_halves(add)),
    "sub_halves": _word(2, "logic", meanings.by_halves(sub)),
    "min_halves": _word(2, "logic", meanings.by_halves(min)),
    "add_bytes": _word(2, "logic", meanings.by_bytes(add), commutes=True, neutral=0),
    "sign_bytes": _word(1, "logic", meanings.by_bytes(lambda byte: -(byte >> 7))),
    # Products
    "mul_bytes": _word(2, "multiply", meanings.by_bytes(meanings.AES.multiply)),
    "mul": _word(2, "multiply", lambda n, bits, a, b: a * b, commutes=True, neutral=1, absorbing=0),
    "mul_secret": _word(2, "multiply", lambda n, bits, a, b: a * b),  # in constant time on any CPU
    "mul32": _word(
        2, "multiply", lambda n, bits, a, b: a % 2**32 * (b % 2**32), rule=simplify.mul32
    ),
    "mul52_low": _word(3, "multiply", lambda n, bits, total, a, b: total + (a * b & _LOW_52)),
    "mul52_high": _word(
        3, "multiply", lambda n, bits, total, a, b: total + ((a & _LOW_52) * (b & _LOW_52) >> 52)
    ),
    "mul_wide": _word(2, "multiply", lambda n, bits, a, b: a * b, converts=True),
    "mul_signed": _word(2, "multiply", lambda n, bits, a, b: signed(a) * signed(b), converts=True),
    "clmul": _block(2, "clmul", meanings.clmul, attr=int, rule=simplify.clmul),
    "clmul_low": _half_product(lambda n, bits, a, b: gf2.multiply(a, b), neutral=1, absorbing=0),
    "clmul_high": _half_product(lambda n, bits, a, b: gf2.multiply(a, b) >> bits),
    "div": _word(2, "", lambda n, bits, a, b: a // b, public=(0, 1)),
    # Shifts
    "shl": _shift(lambda n, bits, a: a << n),
    "shr": _shift(lambda n, bits, a: a >> n),
    "sar": _shift(lambda n, bits, a: signed(a, bits) >> n),
    "rotate": _shift(lambda n, bits, a: a >> n | a << bits - n),
    # A 32-bit compiler may branch on the count. Only `shr_by` has a helper that does not.
    "shl_by": _word(2, "shift", lambda n, bits, a, count: a << count % bits, public=(1,)),
    "shr_by": _word(2, "shift", lambda n, bits, a, count: a >> count % bits),
    "funnel": _word(2, "shift", lambda n, bits, high, low: high << n | low >> bits - n, attr=int),
    "sign": _word(1, "shift", lambda n, bits, a: -(a >> bits - 1)),
    "affine": _word(2, "shift", lambda n, bits, a, matrix: meanings.affine(a, matrix)),
    "length": _word(1, "", lambda n, bits, a: max(1, a.bit_length()), public=(0,)),
    # The same number in another shape, or with another secrecy
    "widen": _conversion(lambda n, bits, a: signed(a)),
    "extend": _conversion(lambda n, bits, a: a),
    "narrow": _conversion(lambda n, bits, a: a),
    "hide": _word(1, "", lambda n, bits, a: a),  # from the optimiser
    "reveal": _word(1, "", lambda n, bits, a: a),
    # Shuffles
    "join_highs": _word(2, "shuffle", lambda n, bits, a, b: a >> 32 | b >> 32 << 32),
    "unpack_low": _shuffle(lambda n, a, b: (a[0], b[0])),
    "unpack_high": _shuffle(lambda n, a, b: (a[1], b[1])),
    "align": _shuffle(meanings.align, attr=int),
    "interleave_low": _shuffle(lambda n, a, b: meanings.interleave(a[0], b[0])),
    "interleave_high": _shuffle(lambda n, a, b: meanings.interleave(a[1], b[1])),
    "shuffle_bytes": _shuffle(lambda n, source, indexes: meanings.shuffle(source, indexes)),
    "shuffle_halves": _shuffle(lambda n, source, indexes: meanings.select(source, indexes)),
    "permute_bytes": _register(2, "shuffle", lambda shape, *both: meanings.shuffle(*both)),
    "pick": _register(
        2,
        "shuffle",
        lambda shape, a, lanes: tuple(a[i] if i < shape.words else 0 for i in lanes),
        rule=simplify.pick,
    ),
    "splat": _register(1, "", lambda shape, a: a * shape.words, converts=True),
    "splat_block": _register(1, "shuffle", lambda shape, a: a * (shape.words // 2), converts=True),
    "nonzero_bytes": _register(
        1,
        "shuffle",
        lambda shape, a: (sum(bool(x) << i for i, x in enumerate(to_bytes(a))),),
        converts=True,
    ),
    # SHA-256
    "sha256_rounds": _block(3, "hash", lambda n, *blocks: meanings.sha256_rounds(*blocks)),
    "sha256_early": _block(2, "hash", lambda n, a, b: meanings.sha256_early(a, b)),
    "sha256_late": _block(2, "hash", lambda n, a, b: meanings.sha256_late(a, b)),
    # Memory. "_word" moves a vector's first word alone. "_blocks" moves its blocks as many words
    # apart as the attribute says, and "_pair" only two of them. "_big" moves big-endian bytes.
    # A scalar moves one item of its buffer, and a vector whole words, whatever the items are.
    **{f"load{how}": _state(1, "memory", attr=int) for how in _MOVES},
    **{f"store{how}": _state(2, "memory", attr=int) for how in (*_MOVES, "_item")},
    "load_halves": _state(1, "memory", attr=int),  # 32 bits for each word
    "load_twice": _state(1, "memory", attr=int),  # and for each two words
    "row": _state(1, attr=Buffer),  # makes that buffer what a pointer in memory points to
    "given": _state(1),  # 1, or 0 for a null pointer
    "keep": _state(1),  # makes the compiler finish its stores to a buffer
    "clear_registers": _state(0),
    "clear_stack": _state(0, attr=tuple),  # so many bytes with optimisation, and without
    # Names and control
    "const": _state(0, attr=tuple),
    "argument": _state(0, attr=str),
    "get": _state(0, attr=Variable),
    "set": _state(1, attr=Variable),
    "call": _state(None, "call", attr=Function),
    "loop": _state(2, attr=tuple, public=(0, 1)),  # from and to; the counter and its step
    "when": _state(1, public=(0,)),
    "return": _state(None),
    "comment": _state(0, attr=str),
    # Elements and points: see `elements.py`
    "read": _elements(1),
    "write": _elements(2),
    "constant": _elements(0, attr=int),
    "part": _elements(1, attr=int),
    "pack": _elements(None),
    "lane": _elements(1, attr=int),  # of a wide element; only where products are dealt to lanes
    "lanes": _elements(None),
    "apply": _elements(None, attr=Function),
    "plus": _elements(2),
    "minus": _elements(2),
    "negative": _elements(1),
    "times": _elements(2),
    "square": _elements(1),
    "scaled": _elements(1, attr=int),
    "dot": _elements(4),  # a*b + c*d, reduced once
    "choose": _elements(3),  # by a mask
    "swap": _elements(3),  # two places, under a mask
}


def evaluate(op: str, attr: Any, shape: Shape, args: list[Words]) -> Words:
    """The result of a pure operation on known words."""
    span, meaning = OPERATIONS[op].span, OPERATIONS[op].meaning
    assert meaning, f"{op} is not pure"
    if span == "word":
        columns = zip(*args, strict=True)
        return tuple(meaning(attr, shape.bits, *words) & shape.ones for words in columns)
    if span == "block":
        blocks = ([arg[i : i + 2] for arg in args] for i in range(0, shape.words, 2))
        return tuple(word for block in blocks for word in meaning(attr, *block))
    return tuple(meaning(shape, *args))


def simplified(op: str, shape: Shape, args: tuple[Value, ...], attr: Any) -> Value | None:
    """A simpler value with the same meaning, if there is one."""
    operation, a, b = OPERATIONS[op], args[0], args[-1]
    if a.op == "const" and all(arg.op == "const" for arg in args):
        return a.builder.const(evaluate(op, attr, shape, [arg.attr for arg in args]), shape)
    if operation.commutes and a.op == "const":
        return b.apply(op, a)
    if operation.neutral is not None:
        if b.is_all(operation.neutral) if len(args) > 1 else attr == operation.neutral:
            return a
        if operation.absorbing is not None and b.is_all(operation.absorbing):
            return b
    return operation.rule(attr, *args) if operation.rule else None
