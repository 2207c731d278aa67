"""From a SPEC argument to a checked spec."""

import os
import re
from dataclasses import replace
from pathlib import Path

from ..algebra import gf2
from ..errors import InputError
from .binomial import checked_extension
from .catalogue import find_named, named_specs, unknown_name
from .curve import checked_curve, weaknesses
from .draft import CurveDraft, Draft, NormalDraft, unsupported
from .files import decode, read_file
from .json_file import parse_json
from .model import BinaryField, Curve, ExtensionField, Spec
from .modulus import checked_field
from .normal import checked_basis, checked_type, in_polynomial_basis, standard_modulus
from .notation import binary_degree, parse_field, split_basis
from .odd_curve import caveats, checked_odd_curve
from .openssl_text import is_openssl_text, parse_openssl_text
from .polynomial import parse_polynomial, prime_reading
from .prefix import default_prefix
from .text import plain, quoted
from .toml_file import parse_toml

MAX_FILE_BYTES = 256 * 1024
_SPARSE_TERMS = 5
_PATH = re.compile(
    r"(?i)\.(toml|pem|der|crt|cer|csr|key|pub|txt|json)$|\.json#|^[.~]*/|^\.+$|^[\w.-]+/[\w./-]*$"
)
_QUALIFIER = re.compile(r"^(urn:oid:|oid[.: ]|nid_|curve |(secg|x96[23]|wtls)/)")
_FENCE = re.compile(r"\A```\w*$|^```\n*\Z", re.MULTILINE)  # of a block pasted from Markdown
_JSON = re.compile(r"\s*(\[\s*)?\{")
_SSH = re.compile(r"(?m)^(-+ ?BEGIN (OPENSSH|SSH2) |(sk-)?(ssh|ecdsa-sha2)-\S+ AAAA)")
_NAME = re.compile(r"[a-z][\w /-]*|[a-z]{3}[\w -]*\^[0-9]+|[0-9]+(\.[0-9]+)+|")


def read_spec(argument: str | os.PathLike[str]) -> Spec:
    """A name, a polynomial, a field or a file. A name wins over a file of the same name."""
    if not isinstance(argument, str):
        return _from_file(Path(argument))
    if named := find_named(argument):
        return _checked(named, named.aliases[0])
    rest, normal = split_basis(argument)
    is_file = os.path.exists(argument) and not os.path.isdir(argument)
    if not is_file and (named := find_named(_QUALIFIER.sub("", plain(argument)))):
        return _checked(named, named.aliases[0])
    if not is_file and normal and not _PATH.search(rest):
        return _in_normal_basis(rest, normal)
    if not is_file and (field := parse_field(argument)):
        draft, note = field
        return replace(_checked(draft), warnings=(note,) if note else ())
    if is_file or _PATH.search(argument):
        return _from_file(Path(argument))
    if _NAME.fullmatch(plain(argument)):
        raise unknown_name(argument)
    spec = _checked(Draft(modulus := parse_polynomial(argument)))
    # Some primes, such as 0xffffffff00000001, are irreducible too; nobody picks so dense a modulus.
    is_dense_hex = plain(argument).startswith("0x") and modulus.bit_count() > _SPARSE_TERMS
    if is_dense_hex and modulus >> 16 and (reading := prime_reading(modulus)):
        return replace(spec, warnings=(f"this is read as a polynomial over GF(2){reading}",))
    return spec


def _in_normal_basis(text: str, normal: NormalDraft) -> Spec:
    """The field or named curve of `text`, with its bytes in a normal basis."""
    if not text or text.isdigit():
        raise InputError('a normal basis follows a field or a curve, as in "GF(2^163) normal"')
    if (m := binary_degree(text)) is not None:
        return _checked(Draft(standard_modulus(m, normal), normal=normal))
    if not (draft := find_named(text)):
        if not (field := parse_field(text)) and _NAME.fullmatch(text):
            raise unknown_name(text)
        draft = field[0] if field else Draft(parse_polynomial(text))
    if draft.extension:
        raise InputError(f"a normal basis needs a binary field, which {quoted(text)} is not")
    if draft.normal:
        if normal.type not in (None, draft.normal.type):
            raise InputError(f"{draft.aliases[0]} has a normal basis of type {draft.normal.type}")
        return _checked(draft, draft.aliases[0])
    modulus = checked_field(draft.modulus).modulus
    written = BinaryField(modulus, checked_basis(modulus, normal))
    assert written.normal
    name = draft.aliases[0] if draft.aliases else gf2.to_text(modulus)
    return _checked(
        Draft(modulus, draft.curve and _written(written, draft.curve), normal=normal),
        f"{name} normal type {written.normal.type}",
    )


def _written(field: BinaryField | ExtensionField, curve: Curve | CurveDraft) -> CurveDraft:
    gx, gy = (value and field.written(value) for value in (curve.gx, curve.gy))
    a, b = field.written(curve.a), field.written(curve.b)
    return CurveDraft(a, b, curve.order, curve.cofactor, gx, gy)


def _from_file(path: Path) -> Spec:
    """FILE.json#NAME is one curve of that file."""
    argument, pick = path.name, ""
    if not os.path.exists(path) and (match := re.fullmatch(r"(?i)(.*\.json)#(.*)", str(path))):
        path, pick = Path(match[1]), match[2]
        argument = f"{path.name}#{pick}"
    return read_file(path, MAX_FILE_BYTES, lambda data: _checked(_parse_file(data, pick), argument))


def _parse_file(data: bytes, pick: str) -> Draft:
    from .der_file import parse_der, parse_pem  # slow to import

    if not (text := _FENCE.sub("", decode(data))).strip():
        raise InputError("the file is empty")
    if data[0] in (0x06, 0x30) and 0x06 in data:  # an OID, or a sequence that holds one
        return parse_der(data)
    if pick or _JSON.match(text):
        return parse_json(text, pick)
    if _SSH.search(text):
        raise unsupported("this is an SSH key, and none of OpenSSH's is on a binary curve")
    if re.search("(?m)^[^#\n]*-----BEGIN", text):
        return parse_pem(text)
    try:
        return parse_toml(text, standard_modulus)
    except InputError:
        if not is_openssl_text(text):
            raise
    return parse_openssl_text(text)


def _checked(draft: Draft, argument: str = "") -> Spec:
    field: BinaryField | ExtensionField
    curve: Curve | None = None
    warnings: tuple[str, ...] = ()
    if draft.extension:
        field = checked_extension(draft.extension)
        if draft.curve:
            curve = checked_odd_curve(field, draft.curve)
            warnings = tuple(caveats(field, curve))
    else:
        field = checked_field(draft.modulus)
        if draft.normal:
            field = replace(field, normal=checked_basis(field.modulus, draft.normal))
        if given := draft.curve:
            curve = checked_curve(
                field, in_polynomial_basis(field, given) if field.normal else given
            )
            warnings = tuple(weaknesses(field, curve))
    spec = Spec(
        name=draft.name or default_prefix(field, curve),
        field=field,
        curve=curve,
        choices=dict(draft.choices),
        argument=argument
        or (field.text if draft.extension or draft.normal else gf2.to_text(draft.modulus)),
        warnings=warnings,
        description=draft.description,
    )
    if draft.normal:
        return _recognised_normal(spec, draft)
    return _recognised(spec, draft)


def _recognised_normal(spec: Spec, draft: Draft) -> Spec:
    """A named curve in other bytes is not that curve to its aliases, so it has none of them."""
    field, basis = spec.binary, spec.binary.normal
    assert basis
    if not spec.curve:
        spec = _recognised(replace(spec, normal=basis), draft)
        named = find_named(spec.aliases[0]) if spec.aliases else None
        is_plain = named and not draft.name and not draft.choices
        return _as_named(spec, named.aliases[0], named.description) if named and is_plain else spec
    if (same := _recognised(spec, draft)).aliases:
        return same
    twin = _recognised(replace(spec, field=BinaryField(field.modulus)), Draft())
    if not twin.aliases or basis != checked_basis(field.modulus, NormalDraft(basis.type)):
        return replace(same, warnings=tuple(dict.fromkeys(same.warnings + twin.warnings)))
    is_smallest = basis.type == checked_type(field.degree, NormalDraft())
    name = f"{twin.name}_normal{'' if is_smallest else basis.type}"
    if draft.name not in ("", name) or draft.choices:
        return replace(spec, name=draft.name or name)
    title = f"{twin.aliases[0]} normal" + f" type {basis.type}" * (not is_smallest)
    return _as_named(replace(spec, name=name), title, f"{twin.aliases[0]} in a normal basis")


def _as_named(spec: Spec, title: str, description: str) -> Spec:
    """Any file that says no more than the name does gives the same output as the name."""
    return replace(spec, argument=title, description=description)


def _recognised(spec: Spec, draft: Draft) -> Spec:
    """Standard names follow from the parameters: an edited copy of a named spec has lost them."""
    for named in named_specs():
        if named.field != spec.field:
            continue
        if not named.curve and not spec.curve:
            return replace(spec, aliases=named.aliases)
        own = spec.curve and _written(spec.field, spec.curve)
        if named.curve and own and (named.curve.a, named.curve.b) == (own.a, own.b):
            title = named.aliases[0]
            if named.curve != own:
                note = f"this is the curve of {title} with another generator, so keys will differ"
                return replace(spec, warnings=(*spec.warnings, note))
            spec = replace(spec, name=draft.name or named.name, aliases=named.aliases)
            is_plain = spec.name == named.name and not spec.choices
            return _as_named(spec, title, named.description) if is_plain else spec
    return spec
