"""Each pass on elements keeps the meaning of random programs, however their operands alias."""

from functools import cache
from operator import add, mul, sub
from random import Random

import pytest

from fieldsmith.generator.choices import Decisions, Site
from fieldsmith.generator.families import family_of
from fieldsmith.generator.fields.layout import Layout
from fieldsmith.generator.ir.builder import Builder
from fieldsmith.generator.ir.elements import Stored, Type, choose, swap
from fieldsmith.generator.ir.interpret import RESULT, Interpreter
from fieldsmith.generator.ir.nodes import walk
from fieldsmith.generator.ir.operations import OPERATIONS
from fieldsmith.generator.passes import ON_ELEMENTS, finish, fit
from fieldsmith.generator.spec import read_spec
from fieldsmith.generator.targets import TARGETS

BINARY, ODD = "z^11 + z^2 + 1", "Mersenne31^2"


class OnElements(Interpreter):
    """Gives every value memory of its own, so that nothing can be overwritten too soon."""

    def _block(self, body, frame):
        for node in body:
            if OPERATIONS[node.op].span != "elements":
                super()._block([node], frame)
            elif RESULT not in frame:
                frame[node] = self.words(node, [self._operand(a, frame) for a in node.args]), 0

    def words(self, node, args):
        kind = node.type if isinstance(node, Stored) else node.args[0].type
        size, ring = kind.size, kind.ring
        cut = lambda at, start, count: at[0][at[1] + start :][:count]  # noqa: E731
        if node.op in ("read", "part"):
            return cut(args[0], (node.attr or 0) * size, size)
        if node.op == "pack":
            return [word for arg in args for word in cut(arg, 0, ring.size)]
        if node.op in ("write", "swap"):
            if node.op == "write" or args[2][0]:
                moves = [(args[0], cut(args[1], 0, size)), (args[1], cut(args[0], 0, size))]
                for (memory, at), words in moves[: 1 + (node.op == "swap")]:
                    memory[at : at + size] = words
            return None
        result = [None] * size
        callee = node.attr if node.op == "apply" else ring.kernel(node.op, node.attr)
        self._call(callee, [(result, 0), *args])
        return result


@cache
def field_of(spec, target):
    site = Site(read_spec(spec), TARGETS[target])
    return family_of(site.spec).assemble(Decisions(site, {"lazy": "on"})).arrays.narrow


class Program:
    """f(r, p, q, bit) on pairs of elements, with loops, branches, arrays and calls."""

    def __init__(self, random, field, name, callees=(), operators=(add, add, sub, mul, mul)):
        self.random, self.callees, self.operators = random, callees, operators
        self.b, self.pair = Builder(name), Type(field, "pair", ("X", "Y"))
        self.r = self.pair.output(self.b)
        self.places = [self.pair.inputs(self.b, name, 1) for name in "pq"]
        self.points = [place.value for place in self.places]
        self.elements = [part for point in self.points for part in point]

    def formula(self, length):
        for _ in range(length):
            self.compute()
        self.r.value = self.pair.pack(self.elements[-1], self.random.choice(self.elements))
        return finish(self.b)

    def whole(self):
        b = self.b
        self.mask = b.argument("mask", secret=True)
        self.condition = b.argument("condition", secret=False)
        self.gives_a_result = self.random.random() < 0.5
        self.array = self.pair.array(b, "array", 2)
        self.array[0], self.array[1] = self.points
        self.r.value = self.point()
        self.writable = [self.r, self.array.item(0), self.array.item(1)]
        self.block(25, depth=2)
        total = [x + y + z for x, y, z in zip(*(p.value for p in self.writable), strict=True)]
        self.r.value = self.pair.pack(total[0] * self.elements[-1], total[1])
        if self.gives_a_result:
            b.returns(self.condition)
        return b.finish()

    def compute(self):
        x, y = (self.random.choice(self.elements[-6:]) for _ in "xy")
        y = self.random.choice([y] * 6 + [0, 1, 2, 5])
        self.elements.append(self.random.choice(self.operators)(x, y))

    def point(self):
        if self.random.random() < 0.5:
            return self.random.choice(self.points)
        return self.pair.pack(*self.random.choices(self.elements[-8:], k=2))

    def found(self, point):
        self.points.append(point)
        self.elements += point

    def block(self, length, depth):
        random = self.random
        for _ in range(length):
            kind, place = random.randrange(14), random.choice(self.writable)
            if kind < 4:
                self.compute()
            elif kind == 4:
                w, x, y, z = random.choices(self.elements, k=4)
                self.elements.append(w * x + y * z)
            elif kind < 7:
                self.found(random.choice([*self.places, *self.writable]).value)
            elif kind == 7:
                place.value = self.point()
            elif kind == 8:
                random.choice(place.parts).value = random.choice(self.elements[-4:])
            elif kind == 9:
                self.found(choose(self.mask, self.point(), self.point()))
            elif kind == 10:
                swap(self.mask, self.array.item(0), self.array.item(1))
            elif kind < 13:
                self.found(random.choice(self.callees)(self.point(), self.point()))
                if kind == 12:
                    place.value = self.points[-1]
            elif depth:
                self.nest(depth)

    def nest(self, depth):
        outer = self.points[:], self.elements[:], self.writable[:]
        is_loop = self.random.random() < 0.7
        with self.b.loop(2) if is_loop else self.b.when(self.condition) as i:
            if is_loop:
                self.writable.append(self.array.item(i))
            self.block(8, depth - 1)
            if not is_loop and self.gives_a_result and self.random.random() < 0.5:
                self.b.returns(self.condition)
        self.points, self.elements, self.writable = outer


def results(function, field, seed, *bits):
    """For each way in which the result can be an operand."""
    found = []
    for shared in ("", "p", "q", "pq"):
        random, r = Random(seed), [0] * 2 * field.size
        p, q = ([random.getrandbits(11) for _ in r] for _ in "pq")
        r[:] = p
        operands = (r if name in shared else own for name, own in (("p", p), ("q", q)))
        OnElements().run(function, r, *operands, *bits)
        found.append(r)
    return found


def check_each_pass(function, field, seed, *bits):
    expected = results(function, field, seed, *bits)
    for run in ON_ELEMENTS:
        assert results(run(function), field, seed, *bits) == expected, run.__name__
    fit(function, field.layout.target)


def check_random_program(spec, target, seed):
    random, field = Random(seed), field_of(spec, target)
    callees = [Program(random, field, f"g{n}").formula(n) for n in (1, 2, 6)]
    function = Program(random, field, "f", callees).whole()
    check_each_pass(function, field, seed, (2**64 - 1) * (seed & 1), seed >> 1 & 1)


@pytest.mark.parametrize("seed", range(30))
@pytest.mark.parametrize(("spec", "target"), [(BINARY, "pclmul"), (ODD, "portable")])
def test_random_programs(spec, target, seed):
    check_random_program(spec, target, seed)


@pytest.mark.sweep
@pytest.mark.parametrize("first", range(100, 2100, 500))
def test_many_random_programs(first):
    for seed in range(first, first + 500):
        check_random_program(BINARY, "pclmul", seed)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("read", ["after the swap", "before the swap", "before a loop"])
def test_products_that_are_dealt_to_lanes(read, seed):
    random = Random(seed)
    field = field_of(BINARY, ("pclmul", "avx2", "avx512", "avx512")[seed % 4])
    target = field.layout.target
    layout = Layout(target, 4, 2) if seed % 4 == 3 else Layout.wide(target)
    step = Program(random, field, "step", operators=(add, mul, mul)).formula(8)
    outer = Program(random, field, "f")
    outer.b.function.side_by_side = field.in_layout(layout)
    other = outer.r.type.output(outer.b, "other")
    with outer.b.loop(3) as i:
        before = outer.r.value
        swap(layout.splat(i.bit_mask()), outer.r, other)
        operand = before if read == "before the swap" else outer.r.value
        with outer.b.loop(2 if read == "before a loop" else 1):
            outer.r.value = step(operand, outer.places[0].value)
    function = outer.b.finish()

    def outcome():
        memory = [[Random(seed + i).getrandbits(11) for i in range(k, k + 2)] for k in (0, 2, 4, 6)]
        OnElements().run(function, *memory)
        return memory

    expected = outcome()
    for run in ON_ELEMENTS:
        run(function)
        assert outcome() == expected, run.__name__
    assert not any(node.op == "call" and node.attr is field.mul for node in walk(function.body))


def test_a_sum_of_two_products_is_reduced_once():
    program = Program(Random(0), field := field_of(BINARY, "pclmul"), "f")
    w, x, y, z = program.elements
    program.r.parts[0].value = w * x + y * z
    assert [node.attr for node in finish(program.b).body] == [field.mul2]


def test_a_value_outlives_its_place_in_a_function_with_a_result():
    b, field = Builder("fourth_power"), field_of(BINARY, "pclmul")
    x = (r := field.element.output(b)).value
    with b.loop(3):
        r.value *= x
    b.returns(b.const(1))
    Interpreter().run(finish(b), memory := [2])
    assert memory == [16]


def test_a_call_stays_for_its_second_output():
    element, callee, b = field_of(BINARY, "pclmul").element, Builder("two"), Builder("caller")
    first, second = element.output(callee), element.output(callee, "other")
    first.value = second.value = element.input(callee, "a") ** 2
    finish(callee)(element.output(b), element.input(b, "a"))
    Interpreter().run(finish(b), memory := [0], [2])
    assert memory == [4]


def test_types_are_checked():
    program = Program(Random(0), field_of(BINARY, "pclmul"), "f")
    with pytest.raises(TypeError):
        program.r.value = program.elements[0]
    with pytest.raises(TypeError):
        program.elements[0] * field_of(ODD, "portable").element.input(program.b, "other")
