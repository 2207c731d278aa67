"""Public keys, ECDH and ECDSA, as SEC 1 defines them."""

from collections.abc import Mapping

from ..curves.context import Context
from ..ir.builder import Builder
from ..ir.nodes import Function, Ref, Value
from ..ir.routine import Routines, family, routine
from ..ir.stack import then_wipe, wiper
from .inversion import Inversion
from .modular import Modular


class Keys(Routines):
    """Whether an input is valid counts as public. The result of an invalid one is masked."""

    def __init__(self, context: Context, points: Mapping[str, Function], x_of: Function) -> None:
        """`points` has the public point operations, and `x_of` writes a point's x."""
        super().__init__("key_{}")
        self.context, self.points, self.x_of = context, points, x_of
        self.target, self.group = context.decisions.site.target, context.narrow
        self.length = context.curve.scalar_bytes
        self.x_length = context.decisions.site.spec.field.byte_length
        self.modular = Modular(self.target, context.curve.order, max(self.length, self.x_length))
        self.invert = Inversion(self.modular).invert

    def entries(self) -> dict[str, Function]:
        secret = {
            "public_key": self.public_key,
            "ecdh": self.agree(""),
            "ecdh_cofactor": self.agree("cleared"),
            "ecdsa_sign": self.sign,
        }
        # This one is so deep that it clears up after itself: `wipe_stack` must fit a small stack.
        wiping = secret | {"point_to_bytes_batch": self.points["point_to_bytes_batch"]}
        rest = (f for n, f in self.points.items() if n.startswith("point_") and n not in wiping)
        others = [function for function in rest if not function.vartime]
        lanes = self.target.lanes
        return {
            **{name: then_wipe(function, lanes) for name, function in wiping.items()},
            "ecdsa_verify_vartime": self.verify_vartime,
            "wipe_stack": wiper("wipe_stack", [*secret.values(), *others], lanes),
        }

    @routine
    def public_key(self, b: Builder) -> None:
        """Encodes dG and returns the length, or 0."""
        out, d = b.output("out", 0, 8), self.context.scalar(b, "d")
        compressed = b.argument("compressed", secret=False)
        point, scalar = self.group.new(b, "point"), b.local("scalar", self.length, 8)
        b.step("A key out of range becomes 0, which gives the identity.")
        _mask(scalar, d, self.length, self.modular.in_range(d))
        self.points["point_mul_base"](point, scalar)
        with b.loop((compressed.equals(0) & self.x_length) + (1 + self.x_length)) as i:
            b.store(out + i, b.const(0))
        length = self.points["point_to_bytes"](out, point, compressed)
        b.returns(length & (length.equals(1) ^ -1))

    @family
    def agree(self, b: Builder, cleared: str) -> None:
        """ECDH (SEC 1): the x of d times the peer's point. Returns 1, or 0 with zeros.

        The `_cleared` form multiplies by the cofactor too.
        """
        out, d = b.output("secret", self.x_length, 8), self.context.scalar(b, "d")
        peer, length = b.input("peer", 0, 8), b.argument("peer_len", secret=False)
        point = self.group.new(b, "point")
        decode = self.points["point_from_bytes" + "_cleared" * bool(cleared)]
        valid = decode(point, peer, length).equals(1) & self.modular.in_range(d)
        self.points["point_mul"](point, d, point)
        self.x_of(out, point)
        _mask(out, out, self.x_length, valid)
        b.returns(valid & 1)

    @routine
    def sign(self, b: Builder) -> None:
        """ECDSA (SEC 1): r = x(kG) and s = (e + r d)/k. Returns 1, or 0 with zeros."""
        m, out = self.modular, b.output("sig", 2 * self.length, 8)
        d, k = (self.context.scalar(b, name) for name in "dk")
        digest, length = b.input("digest", 0, 8), b.argument("digest_len", secret=False)
        point, (r, s, t) = self.group.new(b, "point"), (m.new(b, name) for name in "rst")
        self.points["point_mul_base"](point, k)
        self.reduced_x(r, point)
        self.digest_number(s, digest, length)
        m.from_bytes(self.length, 0)(t, d)
        m.mul_add(s, t, r, s)
        m.from_bytes(self.length, 0)(t, k)
        self.invert(t, t)
        m.mul_add(s, t, s, m.fixed("zero", 0))
        valid = m.in_range(d) & m.in_range(k) & m.is_nonzero(b, r) & m.is_nonzero(b, s)
        m.to_bytes(out, r)
        m.to_bytes(out + self.length, s)
        _mask(out, out, 2 * self.length, valid)
        b.returns(valid & 1)

    @routine
    def verify_vartime(self, b: Builder) -> None:
        """ECDSA (SEC 1): returns whether x((e/s) G + (r/s) Q) is r."""
        m, signature = self.modular, b.input("sig", 2 * self.length, 8)
        key, key_length = b.input("key", 0, 8), b.argument("key_len", secret=False)
        digest, length = b.input("digest", 0, 8), b.argument("digest_len", secret=False)
        point, (r, w, u) = self.group.new(b, "point"), (m.new(b, name) for name in "rwu")
        scalars, zero = b.local("scalars", 2 * self.length, 8), m.fixed("zero", 0)
        in_range = m.in_range(signature) & m.in_range(signature + self.length)
        with b.when((in_range & self.points["point_from_bytes"](point, key, key_length)) ^ 1):
            b.returns(b.const(0))
        m.from_bytes(self.length, 0)(r, signature)
        m.from_bytes(self.length, 0)(w, signature + self.length)
        self.invert(w, w)
        self.digest_number(u, digest, length)
        for number, at in ((u, 0), (r, self.length)):
            m.mul_add(u, zero, zero, number)
            m.mul_add(u, w, u, zero)
            m.to_bytes(scalars + at, u)
        self.points["point_mul_add_vartime"](point, scalars, scalars + self.length, point)
        b.step("The identity's x is written as 0, which r is not.")
        self.reduced_x(u, point)
        m.store(b, u, [x ^ y for x, y in zip(m.load(b, u), m.load(b, r), strict=True)])
        b.returns(m.is_nonzero(b, u) + 1)

    @routine
    def reduced_x(self, b: Builder) -> None:
        """r = the bytes of p's x as a number, modulo the order."""
        m, x = self.modular, b.local("x", self.x_length, 8)
        r, p = b.output("r", m.limbs), b.input("p", self.group.size)
        self.x_of(x, p)
        m.from_bytes(self.x_length, 0)(r, x)
        m.mul_add(r, r, m.fixed("r", m.r % m.order), m.fixed("zero", 0))

    @routine
    def digest_number(self, b: Builder) -> None:
        """r = the first bits of a digest: as many as the order has, or all if it has fewer."""
        m, size = self.modular, self.length
        r, digest = b.output("r", m.limbs), b.input("digest", 0, 8)
        length, padded = b.argument("len", secret=False), b.local("padded", size, 8)
        with b.when(length.below(size) ^ 1):
            m.from_bytes(size, -m.order.bit_length() % 8)(r, digest)
            b.returns()
        with b.loop(size - length) as i:
            b.store(padded + i, b.const(0))
        with b.loop(length) as i:
            b.store(padded + (size - length + i), b.load(digest + i))
        m.from_bytes(size, 0)(r, padded)


def _mask(out: Ref, data: Ref, length: int, mask: Value) -> None:
    b = mask.builder
    with b.loop(length) as i:
        b.store(out + i, b.load(data + i) & mask)
