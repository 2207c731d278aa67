"""Converts ECDSA signatures to and from DER, in variable time, as signatures are public."""

from ..ir.builder import Builder
from ..ir.nodes import Function, Ref, Value
from ..passes.routine import Routines, routine
from ..targets.target import Target

SEQUENCE, INTEGER, LONG_FORM = 0x30, 0x02, 0x80
LONGEST_HEAD = 5  # a tag and a length, as far as a reader follows them


def der_bytes(scalar_bytes: int) -> int:
    """The length of the longest signature in DER, where each number needs a leading zero."""

    def wrapped(size: int) -> int:
        return size + 2 + (size >= 0x80) + (size >= 0x100)

    return wrapped(2 * wrapped(scalar_bytes + 1))


class Der(Routines):
    vartime = True

    def __init__(self, target: Target, length: int) -> None:
        """`target` is only a cache key: passes rewrite functions, so targets cannot share them."""
        super().__init__("der_{}")
        self.length, self.most = length, der_bytes(length)

    def entries(self) -> dict[str, Function]:
        return {"signature_to_der_vartime": self.encode, "signature_from_der_vartime": self.decode}

    @routine
    def wrap(self, b: Builder) -> None:
        """Writes a tag, a length and so many bytes. Returns the length of all that."""
        out, tag = b.output("out", 0, 8), b.argument("tag", secret=False)
        data, length = b.input("in", 0, 8), b.argument("len", secret=False)
        more = 2 - length.below(0x80) - length.below(0x100)
        b.store(out, tag)
        b.store(out + 1, more | LONG_FORM)
        with b.when(more >> 1):
            b.store(out + 2, length >> 8)
        b.store(out + 1 + more, length)
        _copy(out + 2 + more, data, length)
        b.returns(length + more + 2)

    @routine
    def encode(self, b: Builder) -> None:
        """Returns the length."""
        size = self.length
        out, signature = b.output("out", 0, 8), b.input("sig", 2 * size, 8)
        body, number = b.local("body", self.most, 8), b.local("number", size + 1, 8)
        used = b.variable("used", b.const(0))
        with b.loop(2 * size, step=size) as at:
            b.store(number, b.const(0))
            _copy(number + 1, signature + at, b.const(size))
            b.step("A leading zero stays only before a byte whose top bit is set.")
            skip = b.variable("skip", b.const(0))
            with b.loop(size):
                first = skip.get()
                skip.set(
                    first + (b.load(number + first) | b.load(number + 1 + first) >> 7).below(1)
                )
            first, done = skip.get(), used.get()
            used.set(done + self.wrap(body + done, INTEGER, number + first, size + 1 - first))
        b.returns(self.wrap(out, SEQUENCE, body, used.get()))

    @routine
    def decode(self, b: Builder) -> None:
        """Returns 1, or 0 with zeros. It reads loosely, and then asks for the same bytes back."""
        size, room = self.length, 3 * LONGEST_HEAD + 2 * (self.length + 1)
        out, data = b.output("sig", 2 * size, 8), b.input("in", 0, 8)
        length = b.argument("len", secret=False)
        text, again = b.local("text", room, 8), b.local("again", self.most, 8)
        _clear(text, b.const(room))
        _copy(text, data, length.at_most(self.most))
        _clear(out, b.const(2 * size))
        at = b.variable("at", _head(b, text))
        with b.loop(2 * size, step=size) as place:
            start = at.get() + (head := _head(b, text + at.get()))
            high = b.load(text + (start - 2)) << 8 & 0 - (head >> 2)
            count = (high | b.load(text + (start - 1))).at_most(size + 1)
            kept = count.at_most(size)
            _copy(out + (place + size - kept), text + (start + count - kept), kept)
            at.set(start + count)
        wrong = b.variable("wrong", (written := self.encode(again, out)) ^ length)
        with b.loop(written) as i:
            wrong.set(wrong.get() | b.load(again + i) ^ b.load(text + i))
        with b.when(wrong.get()):
            _clear(out, b.const(2 * size))
            b.returns(b.const(0))
        b.returns(b.const(1))


def _head(b: Builder, text: Ref) -> Value:
    """How many bytes a tag and a length take."""
    first = b.load(text + 1)
    return (first & 3 & 0 - (first >> 7)) + 2


def _copy(out: Ref, data: Ref, count: Value) -> None:
    b = count.builder
    with b.loop(count) as i:
        b.store(out + i, b.load(data + i))


def _clear(out: Ref, count: Value) -> None:
    b = count.builder
    with b.loop(count) as i:
        b.store(out + i, b.const(0))
