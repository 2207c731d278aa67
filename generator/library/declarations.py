"""Declares every public C function, for the header, the dispatcher, bindings and the harness."""

from dataclasses import dataclass, replace
from enum import StrEnum, auto

from ..spec.model import Spec
from ..spec.statement import Statement

FE_BYTES, SCALAR_BYTES, POINT_BYTES = "FE_BYTES", "SCALAR_BYTES", "POINT_BYTES"
SEED_BYTES, DER_BYTES = "SEED_BYTES", "DER_BYTES"


class Type(StrEnum):
    """The C type of a parameter or a result. The first three take the library's prefix."""

    ELEMENT = "fe"
    POINT = "point"
    BASE = "base"  # an element of the field below
    BYTE = "uint8_t"
    SIZE = "size_t"
    INT = "int"
    TEXT = "const char *"
    VOID = "void"


class Direction(StrEnum):
    IN = auto()
    OUT = auto()
    VALUE = auto()  # a public number; the others are pointers


@dataclass(frozen=True)
class Parameter:
    name: str
    type: Type
    direction: Direction
    # How many items it points to: the product of these numbers, size macros and parameters.
    length: tuple[int | str, ...] = ()
    optional: bool = False  # whether it may be NULL
    rows: str = ""  # if it points to pointers, the parameter that counts them
    is_read: bool = False  # whether an output is an input too


@dataclass(frozen=True)
class Declaration:
    name: str  # without the prefix
    parameters: tuple[Parameter, ...]
    doc: str  # `{p}` is the prefix, and `{P}` the prefix in upper case
    result: Type = Type.VOID
    vartime: bool = False

    def __post_init__(self) -> None:
        # The suffix is the only warning that a caller gets.
        if self.name.endswith("_vartime") != self.vartime:
            raise ValueError(f"{self.name} must end in _vartime if and only if it is variable-time")

    @property
    def pointers(self) -> list[Parameter]:
        return [each for each in self.parameters if each.direction != Direction.VALUE]

    @property
    def inputs(self) -> list[Parameter]:
        return [each for each in self.parameters if each.direction == Direction.IN]

    @property
    def numbers(self) -> list[Parameter]:
        return [each for each in self.parameters if each.direction == Direction.VALUE]

    @property
    def takes_secrets(self) -> bool:
        return bool(self.inputs) and not self.vartime


def _reads(name: str, item: Type, *length: int | str) -> Parameter:
    return Parameter(name, item, Direction.IN, length)


def _writes(name: str, item: Type, *length: int | str) -> Parameter:
    return Parameter(name, item, Direction.OUT, length)


def _number(name: str, type_: Type) -> Parameter:
    return Parameter(name, type_, Direction.VALUE)


def _sized(name: str, length: str) -> tuple[Parameter, Parameter]:
    """A pointer to bytes, and the parameter that gives their length."""
    return _reads(name, Type.BYTE, length), _number(length, Type.SIZE)


def _each(parameter: Parameter) -> Parameter:
    return replace(parameter, length=("n", *parameter.length))


def _batch(*parameters: Parameter) -> tuple[Parameter, ...]:
    """Each parameter as an array of n items, followed by n."""
    return *map(_each, parameters), _N


_N = _number("n", Type.SIZE)
_A, _B, _C = (_reads(name, Type.ELEMENT) for name in "abc")
_P, _Q, _PS = (_reads(name, Type.POINT) for name in ("p", "q", "ps"))
_D, _K, _L, _KS = (_reads(name, Type.BYTE, SCALAR_BYTES) for name in ("d", "k", "l", "ks"))
_R, _R_POINT = _writes("r", Type.ELEMENT), _writes("r", Type.POINT)
_UPDATED = replace(_R, is_read=True)
_FE_IN, _FE_OUT = _reads("in", Type.BYTE, FE_BYTES), _writes("out", Type.BYTE, FE_BYTES)
_POINT_IN, _POINT_OUT = _sized("in", "len"), _writes("out", Type.BYTE, POINT_BYTES)
_SIG_IN = _reads("sig", Type.BYTE, 2, SCALAR_BYTES)
_SIG_OUT = _writes("sig", Type.BYTE, 2, SCALAR_BYTES)
_SECRET, _COMPRESSED = _writes("secret", Type.BYTE, FE_BYTES), _number("compressed", Type.INT)
_PEER, _DIGEST = _sized("peer", "peer_len"), _sized("digest", "digest_len")
_SCALARS = (
    _writes("r", Type.BYTE, SCALAR_BYTES),
    *(_reads(name, Type.BYTE, SCALAR_BYTES) for name in "ab"),
)

_EVERY = (
    Declaration(
        "backend",
        (),
        "The name of the target in use. If the CPU supports no target of this library, it is "
        '"none", and every other function prints a message and aborts.',
        Type.TEXT,
    ),
    Declaration(
        "selftest",
        (),
        "Returns 1 if known answers hold on the target in use. Defined in {p}_selftest.c.",
        Type.INT,
    ),
    Declaration(
        "fe_from_bytes",
        (_R, _FE_IN),
        "Reads {P}_FE_BYTES big-endian bytes. Returns 1, or 0 with r = 0 if they are not reduced.",
        Type.INT,
    ),
    Declaration("fe_to_bytes", (_FE_OUT, _A), "Writes {P}_FE_BYTES big-endian bytes."),
    Declaration(
        "fe_from_polynomial_bytes",
        (_R, _FE_IN),
        "As {p}_fe_from_bytes, for bytes in the polynomial basis.",
        Type.INT,
    ),
    Declaration(
        "fe_to_polynomial_bytes",
        (_FE_OUT, _A),
        "As {p}_fe_to_bytes, for bytes in the polynomial basis.",
    ),
    Declaration("fe_add", (_R, _A, _B), "r = a + b."),
    Declaration("fe_sub", (_R, _A, _B), "r = a - b."),
    Declaration("fe_neg", (_R, _A), "r = -a."),
    Declaration("fe_mul", (_R, _A, _B), "r = a*b."),
    Declaration("fe_mul_add", (_R, _A, _B, _C), "r = a*b + c."),
    Declaration("fe_sqr", (_R, _A), "r = a^2."),
    Declaration("fe_frobenius", (_R, _A), "r = a^p."),
    Declaration("fe_inv", (_R, _A), "r = 1/a; 0 gives 0."),
    Declaration("fe_inv_vartime", (_R, _A), "The same, for a public a.", vartime=True),
    Declaration("fe_sqrt", (_R, _A), "r^2 = a."),
    Declaration("fe_trace", (_A,), "The trace of a: 0 or 1.", Type.INT),
    Declaration(
        "fe_solve_quadratic",
        (_R, _C),
        "Returns 1 with the root of r^2 + r = c whose encoding ends in a 0 bit; "
        "the other is r + 1.\n"
        "Returns 0 with r = 0 if there is no root.",
        Type.INT,
    ),
    Declaration("fe_add_batch", _batch(_R, _A, _B), "r[i] = a[i] + b[i] for i < n."),
    Declaration("fe_sub_batch", _batch(_R, _A, _B), "r[i] = a[i] - b[i] for i < n."),
    Declaration("fe_mul_batch", _batch(_R, _A, _B), "r[i] = a[i]*b[i] for i < n."),
    Declaration("fe_inv_batch", _batch(_R, _A), "r[i] = 1/a[i] for i < n; 0 gives 0."),
    Declaration("fe_scale_batch", (_each(_R), _each(_A), _C, _N), "r[i] = c*a[i] for i < n."),
    Declaration("fe_axpy_batch", (_each(_UPDATED), _each(_A), _C, _N), "r[i] += c*a[i] for i < n."),
    Declaration("fe_dot", (_R, *_batch(_A, _B)), "r = the sum of a[i]*b[i] for i < n."),
    Declaration(
        "fe_horner",
        (_UPDATED, _each(_A), _reads("x", Type.ELEMENT), _N),
        "r = (r + a[i])*x for each i < n in turn, from the value that r has.",
    ),
    Declaration(
        "fe_matrix_batch",
        (
            replace(_writes("out", Type.ELEMENT, "n"), rows="rows"),
            replace(_reads("in", Type.ELEMENT, "n"), rows="columns"),
            _reads("matrix", Type.ELEMENT, "rows", "columns"),
            *(_number(name, Type.SIZE) for name in ("rows", "columns", "n")),
        ),
        "out[j][i] = the sum of matrix[j*columns + k]*in[k][i] for k < columns, for j < rows and "
        "i < n. No row of out may overlap anything else.",
    ),
    Declaration(
        "point_from_bytes",
        (_R_POINT, *_POINT_IN),
        "Reads a compressed, uncompressed or hybrid point. Returns 1 only for a point of the "
        "prime-order subgroup other than the identity. "
        "Otherwise returns 0, and r is the identity.",
        Type.INT,
    ),
    Declaration(
        "point_from_bytes_cleared",
        (_R_POINT, *_POINT_IN),
        "Reads any point of the curve and multiplies it by the cofactor. Returns 1, or 0 if the "
        "encoding is invalid or the product is the identity; r is then the identity.",
        Type.INT,
    ),
    Declaration(
        "point_to_bytes",
        (_POINT_OUT, _P, _COMPRESSED),
        "Writes at most {P}_POINT_BYTES bytes and returns how many. The identity is one zero byte.",
        Type.SIZE,
    ),
    Declaration(
        "point_to_bytes_batch",
        _batch(_POINT_OUT, _PS),
        "Writes n uncompressed points of {P}_POINT_BYTES bytes each. The identity is all zeros.",
    ),
    Declaration(
        "point_from_crrl_bytes",
        (_R_POINT, _FE_IN),
        "Reads {P}_FE_BYTES bytes, as the crate crrl encodes a point of GLS254. Returns 1 for any "
        "point but the identity. Otherwise returns 0, and r is the identity.",
        Type.INT,
    ),
    Declaration(
        "point_to_crrl_bytes", (_FE_OUT, _P), "Writes such bytes. The identity is all zeros."
    ),
    Declaration("point_add", (_R_POINT, _P, _Q), "r = p + q, for any two points."),
    Declaration("point_neg", (_R_POINT, _P), "r = -p."),
    Declaration("point_equal", (_P, _Q), "Returns 1 if p = q, and 0 otherwise.", Type.INT),
    Declaration("point_mul", (_R_POINT, _K, _P), "r = kp."),
    Declaration(
        "point_mul_vartime", (_R_POINT, _K, _P), "The same, for a public k and p.", vartime=True
    ),
    Declaration("point_mul_base", (_R_POINT, _K), "r = kG."),
    Declaration(
        "point_mul_add_vartime",
        (_R_POINT, _K, _L, _Q),
        "r = kG + lq, for public inputs.",
        vartime=True,
    ),
    Declaration(
        "point_mul_batch",
        _batch(_R_POINT, _KS, _PS),
        "r[i] = ks[i] ps[i] for i < n. The scalars follow one another.",
    ),
    Declaration(
        "point_mul_half_vartime",
        (_R_POINT, _K, _P, _number("half", Type.INT)),
        "Half 0 or half 1 of kp, for a public k and p: their sum is kp. They share nothing, so "
        "two threads can take one each. {p}_threads.h has a worker that does so.",
        vartime=True,
    ),
    Declaration("scalar_add", _SCALARS, "r = a + b modulo the order. Results are reduced."),
    Declaration("scalar_sub", _SCALARS, "r = a - b modulo the order."),
    Declaration("scalar_mul", _SCALARS, "r = a*b modulo the order."),
    Declaration("scalar_inv", _SCALARS[:2], "r = 1/a modulo the order; 0 gives 0."),
    Declaration(
        "scalar_reduce",
        (_SCALARS[0], *_sized("in", "len")),
        "r = a big-endian number of any length, modulo the order.",
    ),
    Declaration(
        "private_key_from_seed",
        (replace(_D, direction=Direction.OUT), *_sized("seed", "seed_len")),
        "Makes a private key from at least {P}_SEED_BYTES random bytes, and returns 1. Returns 0 "
        "with zeros written if there are fewer, or if they are a multiple of the order.",
        Type.INT,
    ),
    Declaration(
        "public_key",
        (_POINT_OUT, _D, _COMPRESSED),
        "Writes dG as {p}_point_to_bytes does, and returns the length. Returns 0 with zeros "
        "written if the private key d is not in [1, order).",
        Type.SIZE,
    ),
    Declaration(
        "ecdh",
        (_SECRET, _D, *_PEER),
        "Plain ECDH: writes the {P}_FE_BYTES bytes of the x of dQ, and returns 1. Returns 0 with "
        "zeros written if d is not in [1, order), "
        "or if {p}_point_from_bytes refuses the peer's Q.",
        Type.INT,
    ),
    Declaration(
        "ecdh_cofactor",
        (_SECRET, _D, *_PEER),
        "Cofactor ECDH, as NIST SP 800-56A has it: the same for the cofactor times dQ. Q may be "
        "any point that {p}_point_from_bytes_cleared takes. Its secrets differ from those of "
        "plain ECDH.",
        Type.INT,
    ),
    Declaration(
        "ecdsa_sign",
        (_SIG_OUT, _D, replace(_K, optional=True), *_DIGEST),
        "Writes r and then s, each of {P}_SCALAR_BYTES bytes, and returns 1. Returns 0 with zeros "
        "written if d is not in [1, order).\n"
        "k is NULL, or {P}_SCALAR_BYTES of extra entropy. The nonce is RFC 6979's, by "
        "HMAC-SHA-256, with k as the additional data of its section 3.6. So no k, however bad, "
        "gives the key away.",
        Type.INT,
    ),
    Declaration(
        "ecdsa_sign_with_nonce",
        (_SIG_OUT, _D, _K, *_DIGEST),
        "The same, but k is the nonce itself: for known-answer tests, and for callers that derive "
        "their own. Also returns 0 if k is not in [1, order), or if r or s comes out as 0; "
        "another k then serves.\n"
        "WARNING: A k THAT IS REPEATED, GUESSABLE OR SLIGHTLY BIASED GIVES AWAY THE PRIVATE KEY.",
        Type.INT,
    ),
    Declaration(
        "ecdsa_verify_vartime",
        (_SIG_IN, *_sized("key", "key_len"), *_DIGEST),
        "Returns 1 if {p}_point_from_bytes takes the key and the signature is right, "
        "and 0 otherwise.",
        Type.INT,
        vartime=True,
    ),
    Declaration(
        "signature_to_der_vartime",
        (_writes("out", Type.BYTE, DER_BYTES), _SIG_IN),
        "Writes a signature in DER, in at most {P}_DER_BYTES bytes, and returns how many.",
        Type.SIZE,
        vartime=True,
    ),
    Declaration(
        "signature_from_der_vartime",
        (_SIG_OUT, *_sized("in", "len")),
        "Reads one, and returns 1. Returns 0 with zeros written for all but the bytes that "
        "{p}_signature_to_der_vartime would write.",
        Type.INT,
        vartime=True,
    ),
    Declaration(
        "wipe_stack",
        (),
        "Clears the registers, and the stack that the other constant-time point functions used, "
        "if their caller calls it next. Those that take a scalar or a key need no such call: they "
        "clear their own.",
    ),
)
DECLARATIONS = {declaration.name: declaration for declaration in _EVERY}


def declaration_for(spec: Spec, name: str) -> Declaration:
    """A kernel's declaration, or a standard one as it applies to this spec."""
    if name in spec.kernels:
        return _kernel(name, spec.kernels[name])
    usual = DECLARATIONS[name]
    if name == "fe_sqrt" and spec.field.characteristic > 2:
        doc = (
            "Returns 1 with the square root of a whose lowest nonzero coefficient is even.\n"
            "Returns 0 with r = 0 if a is no square."
        )
        return replace(usual, doc=doc, result=Type.INT)
    if name == "ecdh_cofactor" and spec.curve and spec.curve.cofactor == 1:
        return replace(usual, doc="The same as {p}_ecdh, because the cofactor is 1.")
    return usual


def declarations_of(spec: Spec) -> dict[str, Declaration]:
    """Every standard declaration, whether this spec has it or not, and then its kernels."""
    return {name: declaration_for(spec, name) for name in (*DECLARATIONS, *spec.kernels)}


def _kernel(name: str, statement: Statement) -> Declaration:
    def length(is_array: bool) -> tuple[str, ...]:
        return ("n",) if is_array else ()

    result = _writes(statement.result.c_name, Type.ELEMENT, *length(statement.result.is_array))
    inputs = (
        _reads(x.c_name, Type.BASE if x.in_base else Type.ELEMENT, *length(x.is_array))
        for x in statement.inputs
    )
    parameters = replace(result, is_read=statement.reads_result), *inputs, _N
    return Declaration(name, parameters, f"{statement.text}, for each index below n.")
