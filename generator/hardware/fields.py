"""Hardware modules for a binary field's square, square root and product."""

from collections import Counter
from collections.abc import Sequence
from functools import cache, cached_property
from itertools import count
from operator import xor

from ..algebra import gf2, linear
from ..algebra.isomorphism import change_of_basis
from ..algebra.normal import from_polynomial, periods
from ..formulas import formula
from ..spec.model import Spec
from .circuits import matrices, network, times_z
from .options import Options
from .rtl import Module, Signal, balanced, bits_for, indexed, joined, overlaid

MAPS = {"square": ("sqr", "r = a^2."), "sqrt": ("sqrt", "r = the square root of a.")}


def linear_map(name: str, doc: str, images: Sequence[int], m: int, sharing: str) -> Module:
    gates, outputs, depth = network(images, m, sharing)
    module = Module(name, f"{doc} It has {len(gates):,} XOR gates, and a depth of {depth}.")
    a, uses = module.input("a", len(images)), Counter([*outputs, *(w for g in gates for w in g)])
    wires = [a[i] for i in range(a.width)]
    for i, j in gates:
        total = wires[i] ^ wires[j]
        wires.append(module.wire(f"t{len(module.wires)}", total) if uses[len(wires)] > 1 else total)
    module.output("r", joined(wires[wire] for wire in outputs))
    return module


class Arithmetic:
    """The modules in the basis that the multiplier works in."""

    def __init__(self, prefix: str, spec: Spec, options: Options) -> None:
        self.prefix, self.options, self.m = prefix, options, spec.field.degree
        self.modulus, self.normal = spec.working_modulus, spec.normal
        self.one = (1 << self.m) - 1 if self.normal else 1
        self.polynomial, self.map = cache(self._polynomial), cache(self._map)

    @cached_property
    def images(self) -> dict[str, list[int]]:
        if not self.normal:
            return matrices(self.modulus)
        shifts = {"square": -1, "sqrt": 1}
        return {n: [1 << (i + by) % self.m for i in range(self.m)] for n, by in shifts.items()}

    def _map(self, which: str) -> Module:
        name, doc = MAPS.get(which, (which, f"r = a modulo {gf2.to_text(self.modulus)}."))
        return self._linear(name, doc, self.images[which])

    @cached_property
    def mul(self) -> Module:
        module = Module(f"{self.prefix}_mul", "r = ab.")
        a, b = (module.input(name, self.m) for name in "ab")
        if self.normal:
            module.output("r", self._massey_omura(module, a, b, self.normal.type))
        else:
            [wide] = module.place(self.polynomial(self.m), "wide", a, b)
            module.output("r", *module.place(self.map("reduce"), "reduced", wide))
        return module

    @cached_property
    def mul_serial(self) -> Module:
        m, size = self.m, self.options.digit
        cycles = -(-m // size)
        module = Module(
            f"{self.prefix}_mul_serial",
            f"r = ab, from {size} bits of b in each cycle. Hold a and b while rst is low: done is "
            f"high, with r, in the last of every {cycles} cycles.",
        )
        _, rst = module.input("clk"), module.input("rst")
        a, b = (module.input(name, m) for name in "ab")
        total, place = module.register("total", m), module.register("place", bits_for(cycles - 1))
        digits = [b[at : at + size].widened(size) for at in range(0, m, size)]
        digit = module.wire("digit", indexed(place, digits))
        row = module.wire("row", _schoolbook(module, a, digit))
        doc, powers = "r = a, reduced.", times_z(self.modulus, 1, m + size)
        shifted = overlaid([(0, row), (size, total)])
        [reduced] = module.place(self._linear("reduce_digit", doc, powers), "reduced", shifted)
        done = module.output("done", place.equals(0))
        module.output("r", reduced)
        for register, first, then in ((total, 0, reduced), (place, cycles - 1, place - 1)):
            module.update(register, rst | done, first)
            module.update(register, ~done, then)
        return module

    def _polynomial(self, n: int) -> Module:
        """The product of two polynomials of n bits, without reduction."""
        is_leaf, numbers = n <= self.options.leaf, count()
        method = "as in school" if is_leaf else "by Karatsuba and Ofman's method"
        module = Module(f"{self.prefix}_poly{n}", f"r = ab, as polynomials of {n} bits, {method}.")
        a, b, half = module.input("a", n), module.input("b", n), (n + 1) // 2

        def combine(op: str, x: Signal, y: Signal) -> Signal:
            if op == "*":
                return module.place(self.polynomial(x.width), f"p{next(numbers)}", x, y)[0]
            return module.wire(f"s{next(numbers)}", overlaid([(0, x), (0, y)]))

        if is_leaf:
            module.output("r", _schoolbook(module, a, b))
        else:
            left, right = ([x[:half], x[half:]] for x in (a, b))
            parts = formula("karatsuba_2").product(left, right, combine)
            module.output("r", overlaid([(i * half, part) for i, part in enumerate(parts)]))
        return module

    def _massey_omura(self, module: Module, a: Signal, b: Signal, kind: int) -> Signal:
        def rotated(x: Signal, i: int) -> Signal:
            return joined([x[-i:], x[:-i]]) if i else x

        module.note(f"Massey and Omura's method, in the Gaussian normal basis of type {kind}.")
        m, terms = self.m, []
        for i, row in enumerate(periods(m, kind).rows):
            places = sorted({*row} ^ ({(i + m // 2) % m} if kind % 2 else set()))
            terms.append(rotated(a, i) & balanced(xor, [rotated(b, j) for j in places]))
        return balanced(xor, [module.wire(f"term{i}", term) for i, term in enumerate(terms)])

    def _linear(self, name: str, doc: str, images: Sequence[int]) -> Module:
        return linear_map(f"{self.prefix}_{name}", doc, images, self.m, self.options.sharing)


def _schoolbook(module: Module, a: Signal, b: Signal) -> Signal:
    n = b.width
    mirror = module.wire("mirror", joined(b[i] for i in reversed(range(n))))
    spans = ((k, max(0, k - n + 1), min(k + 1, a.width)) for k in range(a.width + n - 1))
    return joined(
        (a[low:high] & mirror[n - 1 - k + low : n - 1 - k + high]).parity()
        for k, low, high in spans
    )


class Field:
    """The modules whose ports are in the spec's own basis. `inner` may be in another."""

    def __init__(self, prefix: str, spec: Spec, options: Options) -> None:
        self.prefix, self.options, self.m, field = prefix, options, spec.field.degree, spec.binary
        written = tuple(field.coordinates(1 << i) for i in range(self.m))
        held = tuple(1 << i for i in range(self.m))
        if spec.normal:
            held = from_polynomial(field.modulus, spec.normal.beta)
        elif spec.representation:
            held = change_of_basis(field.modulus, spec.representation)
        self.is_mapped = written != held
        self.inner = Arithmetic(f"{prefix}_inner" if self.is_mapped else prefix, spec, options)
        self._ways = {"inward": (held, written), "outward": (written, held)}
        self._converter = cache(self._conversion)

    def converted(self, module: Module, way: str, name: str, x: Signal) -> Signal:
        return module.place(self._converter(way), name, x)[0] if self.is_mapped else x

    def map(self, which: str) -> Module:
        if not self.is_mapped:
            return self.inner.map(which)
        inward, outward = map(self._matrix, self._ways)
        inner, (name, doc) = tuple(self.inner.images[which]), MAPS[which]
        images = [linear.apply(outward, linear.apply(inner, x)) for x in inward]
        return linear_map(f"{self.prefix}_{name}", doc, images, self.m, self.options.sharing)

    def product(self, inner: Module) -> Module:
        if not self.is_mapped:
            return inner
        module = Module(self.prefix + inner.name.removeprefix(self.inner.prefix), inner.doc)
        ports = [module.input(port.attr, port.width) for port in inner.inputs]
        operands = [self.converted(module, "inward", f"inner_{x.attr}", x) for x in ports[-2:]]
        *done, product = module.place(inner, "product", *ports[:-2], *operands)
        for flag in done:
            module.output("done", flag)
        module.output("r", self.converted(module, "outward", "result", product))
        return module

    def _matrix(self, way: str) -> linear.Matrix:
        target, source = self._ways[way]
        return tuple(linear.apply(target, x) for x in linear.inverse(source))

    def _conversion(self, way: str) -> Module:
        doc = f"r = a, taken {'into' if way == 'inward' else 'out of'} the multiplier's basis."
        return linear_map(
            f"{self.prefix}_{way}", doc, self._matrix(way), self.m, self.options.sharing
        )
