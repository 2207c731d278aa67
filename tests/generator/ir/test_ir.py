from random import Random

import pytest

from fieldsmith.generator.ir import linearity
from fieldsmith.generator.ir.builder import Builder, Leak
from fieldsmith.generator.ir.interpret import Interpreter
from fieldsmith.generator.ir.nodes import BLOCK, DOUBLE, WORD, table
from fieldsmith.generator.ir.operations import evaluate

OPERATIONS = [
    *[(op, 2, None) for op in ("xor", "and", "or", "sub", "unpack_low", "unpack_high")],
    *[("clmul", 2, halves) for halves in (0x00, 0x01, 0x10, 0x11)],
    *[("align", 2, 8), ("align", 2, 3), ("shl", 1, 0), ("shr", 1, 7)],
]


@pytest.mark.parametrize("seed", range(60))
def test_simplifying_keeps_the_meaning_of_random_programs(seed):
    random, b = Random(seed), Builder("random")
    r, a = b.output("r", 4), b.input("a", 4)
    memory = [random.getrandbits(64) for _ in range(4)]
    pool = [(b.load(a + i, BLOCK), tuple(memory[i : i + 2])) for i in (0, 2)]
    pool += [(b.const(c, BLOCK), (c, c)) for c in (0, WORD.ones, 0xFF00FF)]
    for _ in range(25):
        op, arity, attr = random.choice(OPERATIONS)
        values, words = zip(*random.choices(pool, k=arity), strict=True)
        pool.append((b.op(op, BLOCK, *values, attr=attr), evaluate(op, attr, BLOCK, list(words))))
    b.store(r, pool[-1][0])
    b.store(r + 2, pool[-2][0])
    Interpreter().run(b.finish(), memory, memory)
    assert tuple(memory) == pool[-1][1] + pool[-2][1]


def branch(b, secret):
    with b.when(secret):
        pass


def loop(b, secret):
    with b.loop(secret):
        pass


def call_vartime(b, secret):
    callee = Builder("innocent")
    callee.variable_time()
    b.call(callee.finish())


def pass_as_public(b, secret):
    callee = Builder("g")
    callee.argument("n", secret=False)
    b.call(callee.finish(), secret)


@pytest.mark.parametrize(
    "leak",
    [
        branch,
        loop,
        call_vartime,
        pass_as_public,
        lambda b, secret: b.load(table("t", (1, 2), "") + (secret & 1)),
        lambda b, secret: b.store(b.local("t", 2) + (secret & 1), b.const(0)),
        lambda b, secret: b.const(1) << secret,
        lambda b, secret: secret.below(5),
        lambda b, secret: secret // 3,
    ],
)
def test_the_builder_refuses_leaks(leak):
    b = Builder("f")
    with pytest.raises(Leak):
        leak(b, b.load(b.input("a", 1)) + 1)


def test_the_interpreter_catches_unwritten_memory():
    b = Builder("f")
    b.returns(b.load(b.local("t", 1)))
    with pytest.raises(AssertionError, match="unwritten"):
        Interpreter().run(b.finish())


def kernel(compute, shape=WORD):
    b = Builder("kernel")
    r, x, y = b.output("r"), b.input("a"), b.input("b")
    b.store(r, compute(b, b.load(x, shape), b.load(y, shape)))
    return b.finish()


def combs(mask):
    def compute(b, x, y):
        return b.op("mul_wide", DOUBLE, x & mask, y & mask).convert("narrow", WORD) & mask

    return compute


def test_an_integer_product_is_proved_only_while_its_carries_have_room():
    linearity.prove(kernel(combs(0x1111111111111111)), 1, 1, [(0, 1)])
    with pytest.raises(linearity.NotProved, match="carry"):
        linearity.prove(kernel(combs(0x9249249249249249)), 1, 1, [(0, 1)])


def test_a_kernel_that_is_handed_a_table_is_proved_for_any_table():
    def with_table(compute):
        b = Builder("caller")
        kernel(compute)(b.output("r"), b.input("a"), table("t", (0,), ""))
        return b.finish()

    linearity.prove(with_table(lambda b, x, entry: x & entry), 1, 1, [(0,)])
    with pytest.raises(linearity.NotProved):
        linearity.prove(with_table(lambda b, x, entry: x ^ entry), 1, 1, [(0,)])


@pytest.mark.parametrize(
    "compute",
    [
        lambda b, x, y: x & y ^ x,
        lambda b, x, y: x & y ^ 1,
        lambda b, x, y: x & y & x << 1,
        lambda b, x, y: (x & y) - (x & y >> 1),
        lambda b, x, y: x & y.apply("unpack_low", y),
        lambda b, x, y: x.apply("shuffle_bytes", y),
        lambda b, x, y: b.const(0x0100, BLOCK).apply("shuffle_bytes", x & 15) & y,
    ],
)
def test_what_is_not_bilinear_lane_by_lane_is_not_proved(compute):
    linearity.prove(kernel(lambda b, x, y: x & y << 1, BLOCK), 1, 2, [(0, 1)])
    with pytest.raises(linearity.NotProved):
        linearity.prove(kernel(compute, BLOCK), 1, 2, [(0, 1)])
