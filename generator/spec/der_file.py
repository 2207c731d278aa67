"""Reads EC parameters in DER or PEM (SEC 1), alone or in a key, certificate or request."""

import re
from base64 import b64decode
from collections.abc import Callable, Iterator
from typing import Any

from asn1crypto import core, keys

from ..errors import InputError
from . import dstu
from .catalogue import find_named, is_over_a_large_prime, unknown_name
from .draft import CurveDraft, Draft, point_of, unsupported
from .modulus import check_degree, modulus_with_terms
from .normal import standard_modulus, x962_basis
from .text import quoted

MAX_DER_BYTES = 32 * 1024  # asn1crypto takes quadratic time over a long OID
_BLOCK = re.compile(r"-----BEGIN ([A-Z0-9 ]+)-----(.*?)(?:-----END|\Z)", re.DOTALL)
_BASES = ("gnBasis (normal)", "tpBasis (a trinomial)", "ppBasis (a pentanomial)")
_MALFORMED = (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError)


class _Foreign(InputError):
    """Raised for a PEM block that is valid, but names no binary curve."""


def parse_pem(text: str) -> Iterator[Draft]:
    """Yields each curve, and raises if there is none. Blocks such as RSA's are skipped."""
    found: list[Draft] = []
    complaint = ""
    for label, body in dict.fromkeys(_BLOCK.findall(text)):
        try:
            draft = _parse_block(label, body)
        except InputError as error:
            message = f"in the {label[:40]} block, {error}"
            if not isinstance(error, _Foreign):
                raise InputError(message) from None
            complaint = complaint or message
            continue
        if draft not in found:
            found.append(draft)
            yield draft
    if not found:
        raise InputError(complaint or "the PEM header is damaged")


def _parse_block(label: str, body: str) -> Draft:
    if "ENCRYPTED" in label + body:
        raise _Foreign("the key is encrypted; give its public key or its parameters")
    if label.startswith(("RSA ", "DSA ", "DH ", "X509 CRL")):
        raise _Foreign("there is no elliptic curve")
    try:
        data = b64decode("".join(body.split()), validate=True)
    except ValueError:
        raise InputError("the text is not valid Base64") from None
    return parse_der(data)


def parse_der(data: bytes) -> Draft:
    if len(data) > MAX_DER_BYTES:
        raise InputError(f"the DER is larger than the limit of {MAX_DER_BYTES >> 10} KiB")
    for container in _CONTAINERS:
        try:
            return container(data)
        except InputError:
            raise
        except _MALFORMED:
            continue
    raise InputError(
        "found no EC parameters, EC key, or certificate or request for one: the data may be "
        "damaged, encrypted, or of another kind of key"
    )


def _of_ec(algorithm: Any) -> Draft:
    name = algorithm["algorithm"].native  # an unknown one is its OID
    if name.startswith(dstu.ARC):
        return _of_dstu(name, algorithm["parameters"].dump())
    if name != "ec" and name[0].isalpha():
        raise _Foreign(unsupported(f"the key is for {name.upper()}, not for a binary curve"))
    return _draft(algorithm["parameters"])


def _of_dstu(oid: str, parameters: bytes) -> Draft:
    if oid not in dstu.BYTE_ORDERS:
        raise InputError(
            f"the key's algorithm is {quoted(oid)}. Of DSTU 4145's, only those of a polynomial "
            f"basis are read: {' and '.join(dstu.BYTE_ORDERS)}"
        )
    try:
        curve = dstu.Parameters.load(parameters)["curve"]
    except ValueError:  # Bouncy Castle also writes X9.62's parameters under these OIDs
        return _draft(keys.ECDomainParameters.load(parameters))
    if curve.name == "named":
        return _draft(curve)
    return dstu.explicit_draft(curve.native, dstu.BYTE_ORDERS[oid])


def _in_public_key(key: Any) -> Draft:
    """The algorithm is parsed alone, as asn1crypto refuses a whole key of one that it lacks."""
    return _of_ec(keys.PublicKeyAlgorithm.load(key.contents))


def _in_private_key(data: bytes) -> Draft:
    contents = keys.PrivateKeyInfo.load(data).contents
    version = core.Integer.load(contents).dump()
    return _of_ec(keys.PrivateKeyAlgorithm.load(contents[len(version) :]))


def _in_certificate(data: bytes) -> Draft:
    from asn1crypto import x509  # slow to import, and seldom needed

    return _in_public_key(x509.Certificate.load(data).public_key)


def _in_request(data: bytes) -> Draft:
    from asn1crypto import csr

    request = csr.CertificationRequest.load(data)["certification_request_info"]
    return _in_public_key(request["subject_pk_info"])


def _in_bundle(data: bytes) -> Draft:
    """Reads a PKCS #7 bundle, whose issuers' certificates may be of any kind."""
    from asn1crypto import cms, pem

    certificates = cms.ContentInfo.load(data)["content"]["certificates"]
    armoured = (pem.armor("CERTIFICATE", each.chosen.dump()).decode() for each in certificates)
    first, *others = parse_pem("".join(armoured))
    if others:
        raise InputError("its certificates are on different curves; give only one")
    return first


def _in_key_store(data: bytes) -> Draft:
    from asn1crypto import pkcs12

    if pkcs12.Pfx.load(data)["auth_safe"]["content_type"].native != "data":
        raise ValueError
    raise InputError(
        "this is a PKCS #12 key store, which needs its password. Take the certificate out of it "
        "with `openssl pkcs12 -in FILE -nokeys -out cert.pem`, and give that"
    )


_CONTAINERS: list[Callable[[bytes], Draft]] = [
    lambda data: _draft(keys.ECDomainParameters.load(data)),
    lambda data: _draft(keys.ECPrivateKey.load(data)["parameters"]),
    _in_private_key,
    lambda data: _in_public_key(keys.PublicKeyInfo.load(data)),
    _in_certificate,
    _in_request,
    _in_bundle,
    _in_key_store,
]


def _check_basis(oid: str, terms: object) -> None:
    # X9.62's arc is 1.2.3. asn1crypto, and so what is written with it, has 1.2.1.
    if not (match := re.fullmatch(r"1\.2\.840\.10045\.1\.2\.[13]\.([123])", oid)):
        raise unsupported(f"the basis {quoted(oid)} is none of X9.62's")
    named = int(match[1]) - 1
    given = 0 if terms is None else 1 if isinstance(terms, int) else 2
    if named != given:
        raise InputError(
            f"the basis is {_BASES[named]}, but its parameters are those of {_BASES[given]}"
        )


def _draft(parameters: Any) -> Draft:
    if parameters.name == "named":
        if named := find_named(parameters.chosen.dotted):
            return named
        if is_over_a_large_prime(name := parameters.chosen.native):
            raise _Foreign(unknown_name(name))
        raise unsupported(
            f"the curve {quoted(name)} is not a named spec; if it is a binary "
            "curve, give its explicit parameters (openssl ecparam -param_enc explicit)"
        )
    domain = parameters.chosen.native
    if domain["field_id"]["field_type"] != "characteristic_two_field":
        reason = "the curve is over a prime field, and only binary curves are read from PEM or DER"
        raise _Foreign(unsupported(reason))
    field = domain["field_id"]["parameters"]
    m, terms = check_degree(field["m"]), field["parameters"]
    _check_basis(parameters.chosen["field_id"]["parameters"]["basis"].dotted, terms)
    normal = x962_basis(m) if terms is None else None
    modulus = standard_modulus(m, normal) if normal else modulus_with_terms(m, terms)

    a, b = (int.from_bytes(domain["curve"][key]) for key in "ab")
    order, cofactor = domain["order"], domain["cofactor"] or None
    generator = point_of(domain["base"], m)
    return Draft(modulus, CurveDraft(a, b, order, cofactor, *generator), normal=normal)
