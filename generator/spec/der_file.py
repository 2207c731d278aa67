"""EC parameters in DER or PEM (SEC 1, appendix C), alone or inside a key or a certificate."""

import re
from base64 import b64decode
from collections.abc import Callable
from typing import Any

from asn1crypto import keys

from ..algebra.normal import exists
from ..errors import InputError
from .catalogue import find_named
from .draft import CurveDraft, Draft, NormalDraft, unsupported
from .modulus import check_degree, modulus_of
from .normal import standard_modulus

_BLOCK = re.compile(r"-----BEGIN ([A-Z0-9 ]+)-----(.*?)(?:-----END|\Z)", re.DOTALL)
_MALFORMED = (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError)


def parse_pem(text: str) -> Draft:
    """A file of several blocks, such as parameters and then a key, must be of one curve."""
    drafts = []
    for label, body in _BLOCK.findall(text):
        if "ENCRYPTED" in label + body:
            raise InputError("the key is encrypted; give its public key or its parameters")
        try:
            data = b64decode("".join(body.split()), validate=True)
        except ValueError:
            raise InputError(f"the {label} block is not valid Base64") from None
        drafts.append(parse_der(data))
    if not drafts:
        raise InputError("the PEM header is damaged")
    if any(draft != drafts[0] for draft in drafts):
        raise InputError("the PEM blocks give different curves; keep only one")
    return drafts[0]


def parse_der(data: bytes) -> Draft:
    for container in _CONTAINERS:
        try:
            return _draft(container(data))
        except InputError:
            raise
        except _MALFORMED:
            continue
    raise InputError(
        "found no EC parameters, EC key or certificate of one: the data may be damaged"
    )


def _in_certificate(data: bytes) -> Any:
    from asn1crypto import x509  # slow to import, and seldom needed

    return x509.Certificate.load(data).public_key["algorithm"]["parameters"]


_CONTAINERS: list[Callable[[bytes], Any]] = [
    keys.ECDomainParameters.load,
    lambda data: keys.ECPrivateKey.load(data)["parameters"],
    lambda data: keys.PrivateKeyInfo.load(data)["private_key_algorithm"]["parameters"],
    lambda data: keys.PublicKeyInfo.load(data)["algorithm"]["parameters"],
    _in_certificate,
]


def _draft(parameters: Any) -> Draft:
    if parameters.name == "named":
        if named := find_named(parameters.chosen.dotted):
            return named
        raise unsupported(
            f"the curve {parameters.chosen.native} is not a named spec; if it is a binary curve, "
            "give its explicit parameters (openssl ecparam -param_enc explicit)"
        )
    domain = parameters.chosen.native
    if domain["field_id"]["field_type"] != "characteristic_two_field":
        raise unsupported(
            "the curve is over a prime field, and only binary curves are read from PEM or DER"
        )
    field = domain["field_id"]["parameters"]
    m, terms = check_degree(field["m"]), field["parameters"]
    # asn1crypto has the wrong OIDs for the bases, so go by their parameters.
    normal = _gaussian(m) if terms is None else None
    if normal:
        modulus = standard_modulus(m, normal)
    else:
        middle = [terms] if isinstance(terms, int) else list(terms.values())
        if max(middle) > m:
            raise InputError(f"a middle term of the polynomial is above its degree, {m}")
        modulus = modulus_of([m, *middle, 0])

    a, b = (int.from_bytes(domain["curve"][key]) for key in "ab")
    order, cofactor = domain["order"], domain["cofactor"] or None
    generator = _point(domain["base"], (m + 7) // 8)
    return Draft(modulus, CurveDraft(a, b, order, cofactor, *generator), normal=normal)


def _gaussian(m: int) -> NormalDraft:
    """X9.62 names no type: it is 2 if there is one, and otherwise the smallest."""
    return NormalDraft(2 if exists(m, 2) else None)


def _point(data: bytes, size: int) -> tuple[int, int | None, int | None]:
    """x, then y or the bit that stands for it."""
    x, y = int.from_bytes(data[1 : 1 + size]), int.from_bytes(data[1 + size :])
    if len(data) == 1 + size and data[0] in (2, 3):
        return x, None, data[0] & 1
    if len(data) == 1 + 2 * size and data[0] in (4, 6, 7):
        return x, y, None
    raise InputError("the generator is not a SEC 1 point of this field")
