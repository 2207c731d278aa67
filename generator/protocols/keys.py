"""Public keys, ECDH and ECDSA, as SEC 1 defines them."""

from collections.abc import Mapping

from ..choices import OPTIMISE
from ..curves.context import Context
from ..ir.builder import Builder
from ..ir.nodes import Function, Ref, Value
from ..passes.routine import Routines, family, routine
from ..passes.wiping import then_wipe, wiper
from .der import Der
from .inversion import Inversion
from .modular import Modular
from .nonces import STATE_WORDS, Nonces
from .scalars import Scalars
from .sha256 import Sha256

# The nonces to try. Only a toy curve, where some digests have no signature, runs out of them.
MOST_CANDIDATES = 1000


class Keys(Routines):
    """Whether an input is valid counts as public. The result of an invalid one is masked."""

    def __init__(self, context: Context, points: Mapping[str, Function], x_of: Function) -> None:
        """`points` has the public point operations, and `x_of` writes a point's x."""
        super().__init__("key_{}")
        self.context, self.points, self.x_of = context, points, x_of
        self.target, self.group = context.decisions.site.target, context.narrow
        self.length = context.curve.scalar_bytes
        self.x_length = context.decisions.site.spec.field.byte_length
        once, longest = context.decisions.once, max(self.length, self.x_length)
        self.modular = once(Modular, self.target.scalar, context.curve.order, longest)
        self.invert = once(Inversion, self.modular).invert
        sha = Sha256(self.target, compact=context.decisions[OPTIMISE] == "size")
        self.nonces = Nonces(sha, self.length)

    def entries(self) -> dict[str, Function]:
        """The public functions by name. Those that take a secret scalar then wipe the stack."""
        once = self.context.decisions.once
        keyed = {
            "public_key": self.public_key,
            "ecdh": self.agree(""),
            "ecdh_cofactor": self.agree("cleared"),
            "ecdsa_sign": self.sign,
            "ecdsa_sign_with_nonce": self.sign_with_nonce,
            **once(Scalars, self.modular, self.invert).entries(),
        }
        # The batch encoder does too, as it is so deep: `wipe_stack` must fit a small stack.
        own = "point_mul", "point_mul_base", "point_mul_batch", "point_to_bytes_batch"
        wiping = {name: self.points[name] for name in own} | keyed
        others = [f for n, f in self.points.items() if n.startswith("point_") and n not in own]
        lanes = self.target.lanes
        return {
            **{name: then_wipe(function, lanes) for name, function in wiping.items()},
            "ecdsa_verify_vartime": self.verify_vartime,
            **once(Der, self.target.scalar, self.length).entries(),
            "wipe_stack": wiper("wipe", [f for f in others if not f.vartime], lanes),
        }

    @routine
    def public_key(self, b: Builder) -> None:
        """Encodes dG and returns the length, or 0."""
        out, d = b.output("out", 0, 8), self.context.scalar(b, "d")
        compressed = b.argument("compressed", secret=False)
        scalar = b.local("scalar", self.length, 8)
        b.step("A key out of range becomes 0, which gives the identity.")
        _mask(scalar, d, self.length, self.modular.in_range(d))
        point = self.points["point_mul_base"](scalar)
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
        point = self.group.point.array(b, "point")
        decode = self.points["point_from_bytes_cleared" if cleared else "point_from_bytes"]
        valid = decode(point, peer, length).equals(1) & self.modular.in_range(d)
        point.value = self.points["point_mul"](d, point.value)
        self.x_of(out, point)
        _mask(out, out, self.x_length, valid)
        b.returns(valid & 1)

    @routine
    def sign(self, b: Builder) -> None:
        """ECDSA with the nonce of RFC 6979, where k is NULL or more data to seed it with.

        Returns 1, or 0 with zeros.
        """
        m, nonces, size = self.modular, self.nonces, self.length
        out, d, extra, e = self._signing_parameters(b)
        state, number = b.local("state", STATE_WORDS), m.new(b, "number")
        k, stream = b.local("nonce", size, 8), b.local("stream", nonces.candidate_bytes, 8)
        signature, valid_key = b.local("signature", 2 * size, 8), m.in_range(d)
        m.mul_add(number, e, m.fixed("r", m.r % m.order), m.fixed("zero", 0))
        m.to_bytes(k, number)
        nonces.start(state, d, k, extra)
        with b.loop(MOST_CANDIDATES):
            nonces.candidate(stream, state)
            self.digest_number(number, stream, size)
            m.to_bytes(k, number)
            with b.when(self._in_public(m.in_range(k))):
                made = self.signature(signature, d, k, e)
                with b.when(self._in_public(made | valid_key ^ -1)):
                    _mask(out, signature, 2 * size, valid_key)
                    b.returns(valid_key & 1)
            nonces.reject(state)
        with b.loop(2 * size) as i:
            b.store(out + i, b.const(0))
        b.returns(b.const(0))

    @routine
    def sign_with_nonce(self, b: Builder) -> None:
        """ECDSA with the nonce k. Returns 1, or 0 with zeros."""
        out, d, k, e = self._signing_parameters(b)
        valid = self.modular.in_range(d) & self.modular.in_range(k) & self.signature(out, d, k, e)
        _mask(out, out, 2 * self.length, valid)
        b.returns(valid & 1)

    def _signing_parameters(self, b: Builder) -> tuple[Ref, Ref, Ref, Ref]:
        """The output, d, k, and the digest as a number."""
        out = b.output("sig", 2 * self.length, 8)
        d, k = (self.context.scalar(b, name) for name in "dk")
        e = self.modular.new(b, "e")
        self.digest_number(e, b.input("digest", 0, 8), b.argument("digest_len", secret=False))
        return out, d, k, e

    @routine
    def signature(self, b: Builder) -> None:
        """Writes r = x(kG) and s = (e + r d)/k (SEC 1). Returns a mask: whether neither is 0."""
        m, out = self.modular, b.output("sig", 2 * self.length, 8)
        d, k = (self.context.scalar(b, name) for name in "dk")
        r, s, t = (m.new(b, name) for name in "rst")
        self.reduced_x(r, self.points["point_mul_base"](k))
        m.from_bytes(self.length, 0)(t, d)
        m.mul_add(s, t, r, b.input("e", m.count))
        m.from_bytes(self.length, 0)(t, k)
        self.invert(t, t)
        m.mul_add(s, t, s, m.fixed("zero", 0))
        m.to_bytes(out, r)
        m.to_bytes(out + self.length, s)
        b.returns(m.is_nonzero(b, r) & m.is_nonzero(b, s))

    def _in_public(self, mask: Value) -> Value:
        why = "whether a candidate serves, which says nothing of the nonce that does"
        return mask.builder.reveal(self.disclose(mask), why)

    @routine
    def disclose(self, b: Builder) -> None:
        """Returns 1 if a mask is set. The check of the machine code takes that answer as public."""
        answer = b.argument("mask", secret=True).equals(0) + 1
        b.returns(b.reveal(answer, "each caller says why"))

    @routine
    def verify_vartime(self, b: Builder) -> None:
        """ECDSA (SEC 1): returns whether x((e/s) G + (r/s) Q) is r."""
        b.variable_time()
        m, signature = self.modular, b.input("sig", 2 * self.length, 8)
        key, key_length = b.input("key", 0, 8), b.argument("key_len", secret=False)
        digest, length = b.input("digest", 0, 8), b.argument("digest_len", secret=False)
        point, (r, w, u) = self.group.point.array(b, "point"), (m.new(b, name) for name in "rwu")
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
        point.value = self.points["point_mul_add_vartime"](
            scalars, scalars + self.length, point.value
        )
        b.step("The identity's x is written as 0, which r is not.")
        self.reduced_x(u, point)
        b.returns((m.load(b, u) - m.load(b, r)).is_zero() & 1)

    @routine
    def reduced_x(self, b: Builder) -> None:
        """r = the bytes of p's x as a number, modulo the order."""
        m, x = self.modular, b.local("x", self.x_length, 8)
        r, p = b.output("r", m.count), self.group.point.input(b, "p")
        self.x_of(x, p)
        m.from_bytes(self.x_length, 0)(r, x)
        m.mul_add(r, r, m.fixed("r", m.r % m.order), m.fixed("zero", 0))

    @routine
    def digest_number(self, b: Builder) -> None:
        """r = the first bits of a digest: as many as the order has, or all if it has fewer."""
        m, size = self.modular, self.length
        r, digest = b.output("r", m.count), b.input("digest", 0, 8)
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
