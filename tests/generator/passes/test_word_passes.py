"""Each pass on words keeps the meaning of random programs, and so does the printer."""

import ctypes
from random import Random

import pytest

from fieldsmith.generator.ir.builder import Builder, Leak
from fieldsmith.generator.ir.interpret import Interpreter
from fieldsmith.generator.ir.nodes import BLOCK, DOUBLE, HALF, WORD, walk
from fieldsmith.generator.passes import ON_WORDS, finish
from fieldsmith.generator.passes.dead_code import drop_dead_code
from fieldsmith.generator.passes.staggering import stagger_loops
from fieldsmith.generator.passes.verify import Malformed, verify
from fieldsmith.generator.targets import TARGETS

SIZE = 8
ANYWHERE = [
    *(lambda x, y, op=op: x.apply(op, y) for op in ("xor", "xor", "and", "or", "add", "sub")),
    *(lambda x, y: x << 7, lambda x, y: (x + y) >> 33, lambda x, y: x.equals(y)),
]
ON_SCALARS = [
    *(lambda x, y: x * y, lambda x, y: x.sar(9), lambda x, y: x.bit_mask(3), lambda x, y: x >> y),
    lambda x, y: x.convert("narrow", HALF).apply("rotate", attr=5).convert("extend", WORD) << 20,
    lambda x, y: (
        (x.sar(35).times(y.sar(35)) + x.sar(9).convert("widen", DOUBLE))
        .sar(11)
        .convert("narrow", WORD)
    ),
]


def program(seed, shape):
    """Loads, stores and variables are mixed, so that a value cannot move without harm."""
    random, b = Random(seed), Builder(f"f{seed}")
    r, a, octets = b.output("r", SIZE), b.input("a", SIZE), b.output("octets", 16, 8)
    operations = ANYWHERE + (ON_SCALARS if shape == WORD else [])
    variable = b.variable("kept", b.load(a, shape))

    def block(pool, length):
        for _ in range(length):
            kind, at = random.randrange(16), random.randrange(SIZE - 1)
            take = lambda: pool.pop(random.randrange(len(pool))) if len(pool) > 3 else pool[-1]  # noqa: E731
            if kind < 7:
                pool.append(random.choice(operations)(take(), take()))
            elif kind < 10:
                pool.append(b.load(random.choice((r, a)) + at, shape))
            elif kind == 10:
                b.store(r + at, take() ^ b.load(r + at, shape))
            elif kind == 11:
                pool.append(variable.get())
            elif kind == 12:
                variable.set(take() ^ variable.get())
            elif kind == 13 and length > 10:
                with b.loop(2):
                    block(pool[:], 10)
            elif kind == 14 and shape == WORD:
                b.store(octets + at, take(), random.choice(("store", "store_big")))
                pool.append(b.load(octets + at) << 40 ^ b.load(octets + 3, op="load_big"))
            else:
                pool.append(take() ^ random.choice((3, 1 << 31, 1 << 63)))

    block([b.load(a + 1, shape), b.load(r, shape)], 80)
    b.store(r, variable.get() ^ b.load(r, shape))
    b.store(octets, b.const(1))
    return b.finish()


def operands(seed):
    random = Random(seed)
    return [random.getrandbits(64) for _ in range(SIZE)], list(random.randbytes(16))


def interpreted(function, seed):
    words, octets = operands(seed)
    Interpreter().run(function, words, words, octets)
    return words, octets


@pytest.mark.parametrize(
    ("target", "shape", "added"), [("avx512", BLOCK, "xor3"), ("portable32", WORD, "hide")]
)
def test_random_programs(target, shape, added):
    seen = set()
    for seed in range(40):
        expected = interpreted(function := program(seed, shape), seed)
        assert interpreted(drop_dead_code(function), seed) == expected
        for run in ON_WORDS:
            assert interpreted(run(function, TARGETS[target]), seed) == expected, run.__name__
        seen |= {node.op for node in walk(function.body)}
    assert added in seen


@pytest.mark.parametrize("target", ["portable", "portable32"])
def test_nested_c_computes_the_same(target, compile_alone):
    functions = [drop_dead_code(program(seed, WORD)) for seed in range(60)]
    library = compile_alone(functions, TARGETS[target])
    for seed, function in enumerate(functions):
        words, octets = operands(seed)
        words, octets = (ctypes.c_uint64 * SIZE)(*words), (ctypes.c_uint8 * 16)(*octets)
        library[function.name](words, words, octets)
        assert (list(words), list(octets)) == interpreted(function, seed), seed


def chain_loop(seed):
    """r[i] is a long chain of operations on r[i], a[i] and a fixed value."""
    random, b = Random(seed), Builder("f")
    r, a, n = b.output("r"), b.input("a"), b.argument("n", secret=False)
    fixed = b.load(a, BLOCK)
    with b.independent_loop(n, 2) as i:
        pool = [fixed, b.load(r + i, BLOCK), b.load(a + i, BLOCK) + 1]
        for _ in range(random.randrange(10, 30)):
            step = random.choice(ANYWHERE[:1] + ANYWHERE[4:6])
            pool.append(step(pool[-1] + (pool[-1] >> 7), random.choice(pool[:3] + pool[-3:])))
        b.store(r + i, pool[-1])
    return finish(b)


@pytest.mark.parametrize("seed", range(20))
def test_a_staggered_loop_computes_the_same_at_every_length(seed):
    plain, staggered = chain_loop(seed), stagger_loops(chain_loop(seed), TARGETS["avx2"])
    verify(staggered, TARGETS["avx2"])
    assert any(node.op == "when" for node in walk(staggered.body))
    for n in range(2, SIZE + 1, 2):
        results, a = [operands(seed)[0][:n] for _ in range(2)], operands(seed + 99)[0][:n]
        for function, r in zip((plain, staggered), results, strict=True):
            Interpreter().run(function, r, a, n)
        assert results[0] == results[1] != operands(seed)[0][:n]


def spoil(function, op, /, **changes):
    node = next(node for node in walk(function.body) if node.op == op)
    for name, value in changes.items():
        setattr(node, name, value)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda f: spoil(f, "xor", op="nonsense"), "no operation"),
        (lambda f: spoil(f, "xor", op="plus"), "no operation on words"),
        (lambda f: spoil(f, "xor", args=()), "takes 2 operands"),
        (lambda f: spoil(f, "shl", attr="7"), "attribute"),
        (lambda f: spoil(f, "xor", shape=BLOCK), "wrong shape"),
        (lambda f: spoil(f, "xor", op="affine"), "not spelled for portable"),
        (lambda f: f.body.reverse(), "not there yet"),
        (lambda f: spoil(f, "xor", secret=False), "gives a secret away"),
        (lambda f: spoil(f, "load", secret=False), "gives a secret away"),
        (lambda f: setattr(f.body[-1].attr.params[0], "secret", False), "gives a secret away"),
    ],
)
def test_the_verifier_finds_what_a_pass_has_spoilt(fault, message):
    b = Builder("f")
    r = b.output("r", 1)
    b.store(r, b.load(r) << 7 ^ 1)
    (callee := Builder("g")).argument("n", secret=True)
    b.call(callee.finish(), b.load(r))
    verify(function := finish(b), TARGETS["portable"])
    fault(function)
    with pytest.raises((Malformed, Leak), match=message):
        verify(function, TARGETS["portable"])
