"""Proves that a kernel is linear or bilinear over GF(2), so that a basis tests it in full.

The kernel is interpreted on symbols. For each word it tracks which monomials in the inputs its bits
are sums of, and which of its bits an integer carry may have spoilt.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache, reduce
from typing import Any, NamedTuple

from ..algebra import gf2
from .interpret import Frame, Interpreter
from .nodes import Buffer, Effect, Function, Ref, Value, variables, walk
from .operations import OPERATIONS, evaluate
from .words import to_bytes

Monomial = tuple[tuple[int, int], ...]  # sorted (operand, lane) factors; () is a constant
Term = tuple[int, ...]
ONES = (1 << 64) - 1


class NotProved(Exception):
    pass


class Form(NamedTuple):
    monomials: frozenset[Monomial]
    support: int = ONES  # the bits that may be set
    spoilt: int = 0


def prove(function: Function, words: int, lanes: int, terms: Sequence[Term]) -> None:
    """Shows that the result is a sum of multilinear maps, one for each tuple of operands.

    `[(0,)]` claims a linear map, and `[(0, 1)]` a product whose lanes do not mix.
    """
    match function.body:
        # A kernel that many call, each with a table of its own, is proved once for any table.
        case [Effect("call", (*operands, Ref(Buffer(role="table", size=size), 0, None)), callee)]:
            places = [(a.buffer, a.offset, a.index) for a in operands if isinstance(a, Ref)]
            if places == [(param, 0, None) for param in function.params]:
                return _prove(callee, words, lanes, tuple(terms), size)
    _prove(function, words, lanes, tuple(terms))


@lru_cache(8)
def _prove(
    function: Function, words: int, lanes: int, terms: tuple[Term, ...], *table: int
) -> None:
    """`table` is the size of a last operand, which holds any constants."""
    count = 1 + max(map(max, terms))
    by_lane = any(len(term) > 1 for term in terms)
    lane_of = [i % lanes if by_lane else 0 for i in range(words * lanes)]
    operands = [[Form(frozenset({((k, lane),)})) for lane in lane_of] for k in range(count)]
    result: list[Any] = [None] * len(lane_of)
    _Symbolic().run(function, result, *operands, *([_form(ONES)] * size for size in table))
    for lane, word in zip(lane_of, map(_form, result), strict=True):
        if word.spoilt:
            raise NotProved(f"{function.name}: an integer product may carry into the result")
        if not word.monomials <= {tuple((k, lane) for k in term) for term in terms}:
            raise NotProved(f"{function.name}: the result has terms of another degree or lane")


class _Symbolic(Interpreter):
    def passes(self, loop: Effect, counts: range, frame: Frame) -> Iterator[int]:
        """Stops early once a loop on registers alone, such as a run of squarings, is stable."""
        operands = [arg for node in walk(loop.body) for arg in node.args]
        closed = not any(isinstance(arg, Ref) or arg is loop.attr[0] for arg in operands)
        carried = variables(loop.body)
        for i in counts:
            before = [frame.get(variable) for variable in carried]
            yield i
            if closed and before == [frame.get(variable) for variable in carried]:
                return

    def compute(self, value: Value, args: list[tuple[Any, ...]]) -> tuple[Any, ...]:
        op, shape = value.op, value.shape
        known = [all(isinstance(word, int) for word in arg) for arg in args]
        if all(known) or op in ("splat", "splat_block", "unpack_low", "unpack_high"):
            return evaluate(op, value.attr, shape, args)
        forms = [tuple(map(_form, arg)) for arg in args]
        if op == "hide":
            return forms[0]
        if op == "xor3":
            return tuple(reduce(_sum, words) for words in zip(*forms, strict=True))
        if op in ("shl_by", "shr_by") and known[1]:
            return (_mix(forms[0]),)
        if op == "nonzero_bytes":
            if any(byte & byte - 1 for byte in to_bytes(form.support for form in forms[0])):
                raise NotProved("a test of several bits is not linear")
            return (_mix(forms[0]),)
        if OPERATIONS[op].span == "word":
            return tuple(_by_word(value, *words) for words in zip(*forms, strict=True))
        if op == "shuffle_bytes" and known[0]:
            _check_nibble_table(args[0], forms[1])
            return tuple(_mix([index]) for index in forms[1])
        if op == "shuffle_halves" and known[0]:
            _check_pair_table(args[0])
            return tuple(_mix([index]) for index in forms[1])
        if op in ("shuffle_bytes", "shuffle_halves", "permute_bytes", "pick"):
            if not known[1]:
                raise NotProved(f"{op} is steered by data")
            forms.pop()
        span = 2 if OPERATIONS[op].span == "block" else shape.words
        blocks = ([form[i : i + span] for form in forms] for i in range(0, shape.words, span))
        return tuple(word for block in blocks for word in [_by_block(value, block)] * span)


def _by_word(value: Value, a: Form, b: Form | None = None) -> Form:
    op, shape = value.op, value.shape
    if b is None and op in ("shl", "shr", "sign", "narrow"):
        bits = (evaluate(op, value.attr, shape, [(x,)])[0] for x in (a.support, a.spoilt))
        return Form(a.monomials, *bits)
    if b is not None:
        if op == "xor":
            return _sum(a, b)
        if op == "and":
            support = a.support & b.support
            return Form(_products(a, b), support, (a.spoilt | b.spoilt) & support)
        fits = op == "mul_wide" or (op == "mul32" and not (a.support | b.support) >> 32)
        if fits and not a.spoilt | b.spoilt:
            return Form(_products(a, b), shape.ones, _carries(a.support, b.support) & shape.ones)
        if op in ("clmul_low", "clmul_high"):
            return _carryless(a, b, is_square=value.args[0] is value.args[1])
        if op == "funnel":
            return _mix([a, b])
        if op == "affine" and b.monomials <= {()}:
            return _mix([a])
    raise NotProved(f"{op} is not linear")


def _by_block(value: Value, operands: list[tuple[Form, ...]]) -> Form:
    if value.op != "clmul":
        return _mix(word for operand in operands for word in operand)
    i, j = value.attr & 1, value.attr >> 4
    is_square = value.args[0] is value.args[1] and i == j
    return _carryless(operands[0][i], operands[1][j], is_square)


def _carryless(a: Form, b: Form, is_square: bool) -> Form:
    a, b = _mix([a]), _mix([b])
    return a if is_square else Form(_products(a, b))


def _form(word: Form | int) -> Form:
    return Form(frozenset({()} if word else ()), word) if isinstance(word, int) else word


def _mix(forms: Iterable[Form]) -> Form:
    """Any linear function of these words."""
    monomials: frozenset[Monomial] = frozenset()
    for form in forms:
        if form.spoilt:
            raise NotProved("an integer product may carry into the result")
        monomials |= form.monomials
    return Form(monomials)


def _sum(a: Form, b: Form) -> Form:
    return Form(a.monomials | b.monomials, a.support | b.support, a.spoilt | b.spoilt)


def _products(a: Form, b: Form) -> frozenset[Monomial]:
    return frozenset(tuple(sorted(x + y)) for x in a.monomials for y in b.monomials)


@cache
def _carries(a: int, b: int) -> int:
    """The bits where a carry may reach, in a product of words within the masks `a` and `b`."""
    columns = [0] * (a.bit_length() + b.bit_length())
    for i in gf2.exponents(a):
        for j in gf2.exponents(b):
            columns[i + j] += 1
    below = spoilt = 0
    for k, height in enumerate(columns):
        spoilt |= bool(below >> k) << k
        below += height << k
    return spoilt


def _check_pair_table(words: tuple[int, ...]) -> None:
    for low, high in zip(words[::2], words[1::2], strict=True):
        (one, zero), (three, two) = divmod(low, 1 << 32), divmod(high, 1 << 32)
        if zero or three != one ^ two:
            raise NotProved("a lookup by two bits is not linear")


def _check_nibble_table(words: tuple[int, ...], indexes: tuple[Form, ...]) -> None:
    table = to_bytes(words)
    linear = all(
        table[base + (i ^ j)] == table[base + i] ^ table[base + j]
        for base in range(0, len(table), 16)
        for i in range(16)
        for j in (1, 2, 4, 8)
    )
    if not linear or any(index.support & 0x8080808080808080 for index in indexes):
        raise NotProved("a byte lookup is not linear")
