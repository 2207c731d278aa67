"""EC parameters in DER or PEM (SEC 1, appendix C), alone or in a key, certificate or request."""

import re
from base64 import b64decode
from collections.abc import Callable
from typing import Any

from asn1crypto import keys

from ..errors import InputError
from .catalogue import find_named
from .draft import CurveDraft, Draft, point_of, unsupported
from .modulus import check_degree, modulus_of
from .normal import standard_modulus, x962_basis
from .text import quoted

MAX_DER_BYTES = 32 * 1024  # asn1crypto takes quadratic time over a long OID
_BLOCK = re.compile(r"-----BEGIN ([A-Z0-9 ]+)-----(.*?)(?:-----END|\Z)", re.DOTALL)
_MALFORMED = (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError)


def parse_pem(text: str) -> Draft:
    """A file of several blocks, such as parameters and then a key, must be of one curve."""
    first = None
    for label, body in dict.fromkeys(_BLOCK.findall(text)):
        if "ENCRYPTED" in label + body:
            raise InputError("the key is encrypted; give its public key or its parameters")
        try:
            data = b64decode("".join(body.split()), validate=True)
        except ValueError:
            raise InputError(f"the {label[:40]} block is not valid Base64") from None
        try:
            draft = parse_der(data)
        except InputError as error:
            raise InputError(f"in the {label[:40]} block, {error}") from None
        if draft != (first := first or draft):
            raise InputError("the PEM blocks give different curves; keep only one")
    if not first:
        raise InputError("the PEM header is damaged")
    return first


def parse_der(data: bytes) -> Draft:
    if len(data) > MAX_DER_BYTES:
        raise InputError(f"the DER is larger than the limit of {MAX_DER_BYTES >> 10} KiB")
    for container in _CONTAINERS:
        try:
            return _draft(container(data))
        except InputError:
            raise
        except _MALFORMED:
            continue
    raise InputError(
        "found no EC parameters, EC key, or certificate or request for one: the data may be "
        "damaged, encrypted, or of another kind of key"
    )


def _in_certificate(data: bytes) -> Any:
    from asn1crypto import x509  # slow to import, and seldom needed

    return x509.Certificate.load(data).public_key["algorithm"]["parameters"]


def _in_request(data: bytes) -> Any:
    from asn1crypto import csr

    request = csr.CertificationRequest.load(data)["certification_request_info"]
    return request["subject_pk_info"]["algorithm"]["parameters"]


_CONTAINERS: list[Callable[[bytes], Any]] = [
    keys.ECDomainParameters.load,
    lambda data: keys.ECPrivateKey.load(data)["parameters"],
    lambda data: keys.PrivateKeyInfo.load(data)["private_key_algorithm"]["parameters"],
    lambda data: keys.PublicKeyInfo.load(data)["algorithm"]["parameters"],
    _in_certificate,
    _in_request,
]


def _draft(parameters: Any) -> Draft:
    if parameters.name == "named":
        if named := find_named(parameters.chosen.dotted):
            return named
        raise unsupported(
            f"the curve {quoted(parameters.chosen.native)} is not a named spec; if it is a binary "
            "curve, give its explicit parameters (openssl ecparam -param_enc explicit)"
        )
    domain = parameters.chosen.native
    if domain["field_id"]["field_type"] != "characteristic_two_field":
        raise unsupported(
            "the curve is over a prime field, and only binary curves are read from PEM or DER"
        )
    field = domain["field_id"]["parameters"]
    m, terms = check_degree(field["m"]), field["parameters"]
    # asn1crypto has the wrong OIDs for the bases, so go by their parameters.
    normal = x962_basis(m) if terms is None else None
    if normal:
        modulus = standard_modulus(m, normal)
    else:
        middle = [terms] if isinstance(terms, int) else list(terms.values())
        if max(middle) > m:
            raise InputError(f"a middle term of the polynomial is above its degree, {m}")
        modulus = modulus_of([m, *middle, 0])

    a, b = (int.from_bytes(domain["curve"][key]) for key in "ab")
    order, cofactor = domain["order"], domain["cofactor"] or None
    generator = point_of(domain["base"], m)
    return Draft(modulus, CurveDraft(a, b, order, cofactor, *generator), normal=normal)
