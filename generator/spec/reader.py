"""Works out whether a SPEC argument is a name, a notation or a file, and reads it."""

import os
import re
from dataclasses import replace
from pathlib import Path

from ..algebra import gf2
from ..errors import InputError, may_be_key
from .bare_keys import bare_bytes, curve_of_point, starts_like_der
from .catalogue import find_named, unknown_name
from .checking import as_written, checked
from .draft import Draft, NormalDraft, unsupported
from .files import read_file
from .json_file import parse_json
from .literals import in_hex
from .model import BinaryField, Spec
from .modulus import checked_field
from .normal import checked_basis, standard_modulus
from .notation import binary_degree, parse_field, split_basis
from .openssl_text import is_openssl_text, parse_openssl_text
from .polynomial import parse_polynomial, prime_reading
from .systems import in_our_notation
from .text import decode, plain, quoted
from .toml_file import parse_toml

MAX_FILE_BYTES = 256 * 1024
_SPARSE_TERMS = 5
_LONGEST_BARE = 24  # letters and nonzero digits
_PATH = re.compile(r"(?i)\.[a-z][a-z0-9]{1,4}$|\.json#|^[.~]*/|^\.+$|^[\w.-]+/[\w./-]*$")
_QUALIFIER = re.compile(r"^(urn:oid:|oid[.: ]|nid_|curve |(secg|x96[23]|wtls)/)")
_FENCE = re.compile(r"\A```\w*$|^```\n*\Z", re.MULTILINE)  # of a block pasted from Markdown
_TOML = re.compile(r"""(?im)^[ \t]*(#|\[+ *[a-z]|[a-z]([\w.-]+ *=| *= *[\[{'"]))""")
# Hex without 0x, as opposed to a list of exponents.
_DUMP = re.compile(r"""(?i)(?!0b[01_ ]+$)(?=[\s\S]*(?:[a-f:]|\b0[0-9]))[0-9a-f\s:_'"`]+""")
_QUOTES = "'\"`‘’“”"
_SECTION = re.compile(r"(?im)^\s*\[ *(field|curve)")
_JAVA_STORES = b"\xfe\xed\xfe\xed", b"\xce\xce\xce\xce"
_JSON = re.compile(r"\s*(//[^\n]*\n\s*)*(\[\s*)?\{")
_SSH = re.compile(r"(?m)^(-+ ?BEGIN (OPENSSH|SSH2) |(sk-)?(ssh|ecdsa-sha2)-\S+ AAAA)")
_NAME = re.compile(r"[a-z][\w /-]*|([a-z]{3}|m[0-9])[\w -]*(\^|\*\*)[0-9]+|[0-9]+(\.[0-9]+)+|")


def read_spec(argument: str | os.PathLike[str]) -> Spec:
    """A name, a polynomial, a field or a file. A name wins over a file of the same name."""
    if not isinstance(argument, str):
        return _from_file(Path(argument))
    if not find_named(argument):
        if os.path.exists(argument) and not os.path.isdir(argument):
            return _from_file(Path(argument))
        if spec := _from_pasted(argument):
            return spec
    _refuse_key(argument)
    text = argument if _PATH.search(argument) else in_hex(argument)
    return _from_notation(text) or _from_file(Path(argument))


def _from_pasted(text: str, argument: str = "KEY") -> Spec | None:
    """Reads an algebra system's definition of a field, or a pasted key. Otherwise None."""
    if len(text) > MAX_FILE_BYTES:
        return None
    if "-----BEGIN" in text:
        return _from_pem(text, argument)
    if data := bare_bytes(text):
        from .der_file import parse_der  # slow to import

        if draft := curve_of_point(data) if data[0] == 4 else parse_der(data):
            return checked(draft, argument)
    if not (rewritten := in_our_notation(text)):
        return None
    notation, note = rewritten
    if not (field := parse_field(notation)):
        raise InputError(f"cannot read {quoted(text)} as a field")
    return _with_note(field[0], note)


def _with_note(draft: Draft, note: str) -> Spec:
    """Checks a field, and warns of anything that was assumed in reading it."""
    return replace(checked(draft), warnings=(note,) if note else ())


def _refuse_key(text: str) -> None:
    if _DUMP.fullmatch(text) and may_be_key(text):  # one key in m is irreducible
        raise InputError(
            "these digits are not read, as they may be a private key. For the curve of a key, "
            "give its PEM or DER file; for a polynomial in hex, start with 0x"
        )


def _from_pem(text: str, argument: str) -> Spec:
    from .der_file import parse_pem  # slow to import

    drafts = parse_pem(text.replace("\\n", "\n"))  # as copied from a JSON string or a log
    first = next(specs := (checked(draft, argument) for draft in drafts))
    if any((spec.field, spec.curve) != (first.field, first.curve) for spec in specs):
        raise InputError("the PEM blocks give different curves; keep only one")
    return first


def _from_notation(text: str) -> Spec | None:
    """Reads a name, a field or a polynomial. Returns None if the text looks like a path."""
    if named := find_named(text) or find_named(_QUALIFIER.sub("", plain(text))):
        return checked(named, named.aliases[0])
    rest, normal = split_basis(text)
    if normal and not _PATH.search(rest):
        return _in_normal_basis(rest, normal)
    if field := parse_field(text):
        return _with_note(*field)
    if _PATH.search(text):
        return None
    if named := find_named(text.strip(_QUOTES)):
        return checked(named, named.aliases[0])
    if _NAME.fullmatch(plain(text)):
        raise unknown_name(text)
    modulus = parse_polynomial(text)
    reading = prime_reading(modulus) if plain(text).startswith("0x") else ""
    try:
        spec = checked(Draft(modulus))
    except InputError as error:
        raise InputError(f"{error}{reading}") from None
    # Some primes, such as 0xffffffff00000001, are irreducible too; nobody picks so dense a modulus.
    if reading and modulus >> 16 and modulus.bit_count() > _SPARSE_TERMS:
        return replace(spec, warnings=(f"this is read as a polynomial over GF(2){reading}",))
    return spec


def _in_normal_basis(text: str, normal: NormalDraft) -> Spec:
    """The field or named curve of `text`, with its bytes in a normal basis."""
    if not text or text.isdigit():
        raise InputError('a normal basis follows a field or a curve, as in "GF(2^163) normal"')
    if (m := binary_degree(text)) is not None:
        return checked(Draft(standard_modulus(m, normal), normal=normal))
    if not (draft := find_named(text)):
        if not (field := parse_field(text)) and _NAME.fullmatch(text):
            raise unknown_name(text)
        draft = field[0] if field else Draft(parse_polynomial(text))
    if draft.extension:
        raise InputError(f"a normal basis needs a binary field, which {quoted(text)} is not")
    if draft.tower:
        raise InputError("a tower has a basis of its own, so it takes no normal one")
    if draft.normal:
        if normal.type not in (None, draft.normal.type):
            raise InputError(f"{draft.aliases[0]} has a normal basis of type {draft.normal.type}")
        return checked(draft, draft.aliases[0])
    modulus = checked_field(draft.modulus).modulus
    written = BinaryField(modulus, checked_basis(modulus, normal))
    assert written.normal
    name = draft.aliases[0] if draft.aliases else gf2.to_text(modulus)
    return checked(
        Draft(modulus, draft.curve and as_written(written, draft.curve), normal=normal),
        f"{name} normal type {written.normal.type}",
    )


def _from_file(path: Path) -> Spec:
    """Reads a file. FILE.json#NAME picks one curve from a file of several."""
    argument, pick = path.name, ""
    if not os.path.exists(path) and (match := re.fullmatch(r"(?i)(.*\.json)#(.*)", str(path))):
        path, pick = Path(match[1]), match[2]
        argument = f"{path.name}#{pick}"
    return read_file(path, MAX_FILE_BYTES, lambda data: _from_contents(data, pick, argument))


def _from_contents(data: bytes, pick: str, argument: str) -> Spec:
    from .der_file import parse_der  # slow to import

    if not (text := _FENCE.sub("", decode(data))).strip():
        raise InputError("the file is empty")
    if data.startswith(_JAVA_STORES):
        raise InputError(
            "this is a Java key store. Take a certificate out of it with "
            "`keytool -exportcert -rfc -keystore FILE -alias NAME`, and give that"
        )
    if starts_like_der(data):
        return checked(parse_der(data), argument)
    if pick or (_JSON.match(text) and ":" in text):
        return checked(parse_json(text, pick), argument)
    if _SSH.search(text):
        raise unsupported("this is an SSH key, and none of OpenSSH's is on a binary curve")
    if re.search("(?m)^[^#\n]*-----BEGIN", text):
        return _from_pem(text, argument)
    try:
        draft = parse_toml(text, standard_modulus)
    except InputError:
        if is_openssl_text(text):
            return checked(parse_openssl_text(text), argument)
        if not _SECTION.search(text) and (spec := _from_pasted(text, argument)):
            return spec
        if _may_be_notation(text) and (spec := _from_notation(text.strip())):
            return spec
        _refuse_key(text)
        raise
    return checked(draft, argument)


def _may_be_notation(text: str) -> bool:
    """Whether a file's text is safe to try as a notation: errors must never quote a key."""
    is_short = len(re.findall("[1-9A-Za-z]", text)) <= _LONGEST_BARE and not may_be_key(text)
    has_powers = re.search(r"\^|\*\*|<sup>", plain(text))
    is_text = "".join(text.split()).isprintable()
    is_hex = re.fullmatch(r"(?i)\s*0x[0-9a-f\s_]+", text)
    return bool(is_text and (is_short or has_powers or is_hex) and not _TOML.search(text))
