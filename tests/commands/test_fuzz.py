"""Seeded properties and mutations of every parser: each reads its input or raises InputError."""

import json
import re
from base64 import b64encode
from contextlib import suppress
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fieldsmith import InputError
from fieldsmith.generator.algebra import gf2
from fieldsmith.generator.library.profile import FORMAT, KIND, identity, read_profile
from fieldsmith.generator.spec import read_spec
from fieldsmith.generator.spec.expression import parse_expression
from fieldsmith.generator.spec.polynomial import parse_polynomial
from fieldsmith.generator.spec.representation import represented
from fieldsmith.generator.spec.text import decode, parse_integer
from fieldsmith.harness.cases.vector_file import read_vector_files
from fieldsmith.harness.explore.questions import read_questions

seeded = settings(derandomize=True, max_examples=40, deadline=None, database=None)
SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
TOKENS = [
    *"()[]{}<>^*+-=,.:;#$\\/'\" \n\0²٣é\ud800",
    *("0", "1", "-1", "2", "0x", "1.5", "9" * 30, "9" * 5000, "[]", "{}", '""', "null", "true"),
    *(" normal", " degree 9", " koopman", "GF(", "1979-05-27"),
]


def tlv(tag, *parts):
    return bytes([tag, len(body := b"".join(parts))]) + body


def oid(text):
    return tlv(6, bytes.fromhex(text))


def toy():
    """The Koblitz curve over z^7 + z + 1, in each format."""
    gx, gy = 0x65, 0x59
    field = tlv(0x30, tlv(2, b"\7"), oid("2a8648ce3d01020302"), tlv(2, b"\1"))
    der = tlv(
        0x30,
        tlv(2, b"\1"),
        tlv(0x30, oid("2a8648ce3d0102"), field),
        tlv(0x30, tlv(4, b"\1"), tlv(4, b"\1")),
        tlv(4, bytes([4, gx, gy])),
        tlv(2, bytes([71])),
        tlv(2, b"\2"),
    )
    public = tlv(0x30, tlv(0x30, oid("2a8648ce3d0201"), der), tlv(3, bytes([0, 4, gx, gy])))
    private = tlv(0x30, tlv(2, b"\1"), tlv(4, b"\1"), tlv(0xA0, der))
    terms = [{"power": power, "coeff": "0x01"} for power in (7, 1, 0)]
    entry = {
        "name": "toy",
        "field": {"type": "Binary", "degree": 7, "basis": "poly", "poly": terms},
        "params": {"a": {"raw": "0x1"}, "b": {"raw": "0x1"}},
        "generator": {"x": {"raw": hex(gx)}, "y": {"raw": hex(gy)}},
        "order": "0x47",
    }
    return {
        "DER": [der, public, private],
        "PEM": [f"-----BEGIN PUBLIC KEY-----\n{b64encode(public).decode()}\n-----END"],
        "JSON": [json.dumps(entry), json.dumps({"curves": [entry]})],
        "OpenSSL": [
            "Field Type: characteristic-two-field\nPolynomial: 131 (0x83)\nA: 1 (0x1)\nB: 1 (0x1)\n"
            f"Generator (uncompressed):\n  04:{gx:02x}:\n  {gy:02x}\nOrder: 71 (0x47)\n"
        ],
        "TOML": [
            'format = 1\nname = "toy"\naliases = ["t"]\n[field]\npolynomial = [7, 1]\n[curve]\n'
            f'a = 1\nb = "1"\norder = 71\ncofactor = 2\ngx = {gx}\ngy = {gy}\n'
            "[choices]\nwindow = 4",
            '[field]\nbasis = "normal"\ndegree = 5\ntype = 2\n[curve]\na = 1\nb = 1',
            '[field]\ncharacteristic = 13\npolynomial = "x^3-2"\n[curve]\na = [-3, 0]\nb = "5"',
        ],
    }


def read_aes_profile(path):
    read_profile(path).check(read_spec("AES"))


PROFILE = {
    "kind": KIND,
    "format": FORMAT,
    "spec": identity(read_spec("AES")),
    "targets": {"pclmul": {"choices": {"reduce": "auto"}}},
}
FILES = {name: (read_spec, seeds) for name, seeds in toy().items()} | {
    "profile": (read_aes_profile, [json.dumps(PROFILE)]),
    "vectors": (
        lambda path: read_vector_files([path]),
        [
            "# A\n[K-163]\nN = 1\n\nd = 2\nQx = 1f\nQy = 0x2e\n",
            "[K-163,SHA-1]\nMsg = 00ff\nQx = 1\nQy = 2\nR = 3\nS = 4\nResult = F (1)\n",
            '[{"acvVersion": "1.0"}, {"vsId": 1, "algorithm": "ECDSA", "mode": "sigVer", '
            '"testGroups": [{"tgId": 1, "curve": "K-163", "hashAlg": "SHA-1", "tests": [{"tcId": 1,'
            '"message": "00", "qx": "1", "qy": "2", "r": "3", "s": "4", "testPassed": false}]}]}]',
        ],
    ),
}
TEXTS = {
    "spec": (
        read_spec,
        [
            *("$f(x) = x^{7} + x + 1$", "[8, 4, 3, 1, 0, -1]", "0x1b degree 8", "0x8d koopman"),
            *("GF(2^5) normal type 2", "GF(2^4-3)[x]/(x^3-2)", "F_p[x]/(x^2+1), p = 7"),
            *("Poly(x^2 + 1, GF(7))", "GF(7^3)", "AES", "x⁷+x+1"),
        ],
    ),
    "representation": (lambda t: represented(read_spec("7,1"), t), ["7,3", "normal type 4"]),
    "degrees": (read_questions, ["7..9", "GF(2^7)"]),
}


def mutated(seed, random):
    """Bytes get a bit flipped, or a run cut or doubled. Text gets that, or a token, by the word."""
    is_text = isinstance(seed, str)
    parts = re.findall(r'"\w*"|\w+|\W', seed) if is_text else [bytes([byte]) for byte in seed]
    for _ in range(random.choice((1, 1, 2, 3))):
        i, action = random.randrange(len(parts)), random.randrange(6)
        if action == 0:
            parts[i : i + random.randint(1, 4)] = [seed[:0]]
        elif action == 1:
            parts.insert(i, random.choice(parts))
        elif not is_text:
            parts[i] = bytes([sum(parts[i]) ^ 1 << random.randrange(8)])
        elif action == 2 and parts[i]:
            j = random.randrange(len(word := parts[i]))
            parts[i] = word[:j] + chr(ord(word[j]) ^ 1 << random.randrange(5)) + word[j + 1 :]
        else:
            parts[i] = random.choice(TOKENS) + parts[i] * (action == 3)
    return seed[:0].join(parts)


@pytest.mark.parametrize("count", [100, pytest.param(2000, marks=pytest.mark.sweep)])
@pytest.mark.parametrize("kind", [*TEXTS, *FILES])
def test_mutations(kind, count, tmp_path):
    (parse, seeds), random, path = (TEXTS | FILES)[kind], Random(count), tmp_path / "input"

    def read(content):
        if kind in FILES:
            is_text = isinstance(content, str)
            path.write_bytes(content.encode(errors="surrogatepass") if is_text else content)
        parse(path if kind in FILES else content)

    for seed in seeds:
        read(seed)
    for _ in range(count):
        with suppress(InputError):
            read(mutated(random.choice(seeds), random))


@seeded
@given(st.integers(2, 2048).flatmap(lambda m: st.sets(st.integers(1, m), min_size=2, max_size=8)))
def test_every_notation_gives_the_same_polynomial(powers):
    powers = sorted(powers, reverse=True)
    modulus, m = gf2.from_exponents([*powers, 0]), powers[0]
    tail = modulus ^ 1 << m
    terms = (
        [f"x^{e}" for e in powers],
        [f"Z^{{{e}}}" for e in reversed(powers)],
        [f"t{str(e).translate(SUPERSCRIPTS)}" for e in powers],
    )
    for text in (
        *(" + ".join([*written, "1"]) for written in terms),
        str(powers),
        f"{[*powers[1:], 0]} degree {m}",
        f"{modulus:#x} degree {m}",
        f"{tail:#x} degree {m}",
        f"{modulus >> 1:#x} koopman",
        f"{int(f'{tail:0{m}b}'[::-1], 2):#x} reflected",
    ):
        assert parse_polynomial(text) == modulus, text


def _combined(parts):
    def combine(left, sign, right):
        value = {"+": left[1] + right[1], "-": left[1] - right[1], "*": left[1] * right[1]}[sign]
        return f"({left[0]} {sign} {right[0]})", value

    powers = st.builds(lambda base, n: (f"({base[0]}^{n})", base[1] ** n), parts, st.integers(0, 2))
    return st.builds(combine, parts, st.sampled_from("+-*"), parts) | powers


ATOMS = st.just(("x", 3)) | st.integers(0, 999).flatmap(
    lambda n: st.sampled_from([(str(n), n), (hex(n), n)])
)


@seeded
@given(st.recursive(ATOMS, _combined, max_leaves=6))
def test_an_expression_has_its_value_at_three(expression):
    terms, _ = parse_expression(expression[0], "it")
    assert sum(c * 3**e for e, c in terms.items()) == expression[1]


@seeded
@given(st.integers(0, 1 << 600), st.sampled_from(["utf-8-sig", "utf-16", "utf-16-be", "utf-32"]))
def test_an_integer_survives_saving(n, encoding):
    data = n.to_bytes(76)
    for text in (str(n), hex(n).upper(), data.hex(":").replace("0:", "0:\r\n"), data.hex(" ", 4)):
        assert parse_integer(decode(text.encode(encoding)), "n") == n
