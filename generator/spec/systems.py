"""Reads a field as Sage, galois, SymPy, Magma and PARI/GP take it or print it.

Nothing is evaluated. Each statement is matched against the few forms that define a field, and a
name stands for the text that was assigned to it.
"""

import re
from dataclasses import dataclass, field

from ..errors import InputError
from .binomial import check_prime, prime_power
from .expression import MAX_LENGTH, is_bracketed, parse_number
from .text import plain, quoted

_SIGNS = re.compile(
    r"(?i)\.<\w|galois\.|sympy|\$\.1|\bmod\( ?-?\d+ ?,|\bff(gen|init)\(|\.extension\(|finite ?field"
    r"|galoisfield|\bext(ensionfield)? ?<|\w<\w+> ?:=|(modulus|irreducible_poly|domain) ?="
    r"|\bgf\([^|]*, ?(name|['\"]|\d+\))|\bpoly(\.\w+\(|\(\[)|^(sage:|>>>)"
)
_PROMPT = re.compile(r"^(sage:|>>>|\.\.\.|(\(\d+:\d+\) )?(gp ?)?>|\?|%\d+ ?=|(in|out) ?\[\d+\]:) *")
_COMMENT = re.compile(r"(?m)(#|//|\\\\).*")
_ASSIGNMENT = re.compile(r"(\w+) ?(?:\.?<(\w+)> ?)?:?=(?!=) ?(.*)")
_CALL = re.compile(r"((?:[a-z_]\w*\.)*)([a-z_]\w*) ?(\(.*\))")
_PRINTED = re.compile(
    r"(?:.*? over )?finite field(?: in \w+)? of size ([\w^]+)(?: \(using .*\))?"
    r"(?: with modulus (.*))?"
)
_GALOIS_CLASS = re.compile(r"<class 'galois\.(gf\([\d^]+)(?:,.*?(, irreducible_poly=)(.*))?\)'>")
_GALOIS_PROPERTIES = re.compile(
    r"(?s)Galois Field:.*\border: *(\d+)\s+irreducible_poly: *([^\n]*).*"
)
_RESIDUE = re.compile(r"\bmod\( ?(-?\w+) ?, ?((?:[^()]|\([^()]*\))+)\)")
_FIELDS = "gf", "ff", "field", "finitefield", "galoisfield"
# Luebeck's table of Conway polynomials, which these systems use, has no gap so far.
_CONWAY_BINARY, _CONWAY_PRIMES, _CONWAY_SIZE = 92, 1 << 16, 1 << 64


@dataclass(frozen=True)
class _Field:
    p: int
    steps: tuple[tuple[str, str], ...] = ()  # each one's variable and polynomial
    note: str = ""

    def over(self, polynomial: str, root: str = "", note: str = "") -> "_Field":
        """Extends the field by a polynomial, which may use only one new variable."""
        taken = [variable for variable, _ in self.steps]
        fresh = {*re.findall(r"(?<![0-9a-z_])[a-z]\w*|(?<=[0-9])(?<!\b0)[a-z]", polynomial)}
        fresh -= {*taken}
        if len(fresh) > 1:
            raise InputError(
                f"{quoted(polynomial)} has more than one unknown: {', '.join(sorted(fresh))}"
            )
        unknown = min(fresh, default="x")
        root = root if root and (taken or len(root) == 1) else unknown
        renamed = re.sub(rf"(?<![a-z_]){unknown}\b", root, polynomial) if fresh else polynomial
        return _Field(self.p, (*self.steps, (root, renamed)), note or self.note)

    def __str__(self) -> str:
        return f"GF({self.p})" + "".join(f"[{root}]/({step})" for root, step in self.steps)


@dataclass
class _Session:
    """The names that the statements read so far have defined."""

    is_ascending: bool  # whether a list of coefficients has the constant term first, as in Sage
    fields: dict[str, _Field] = field(default_factory=dict)
    texts: dict[str, str] = field(default_factory=dict)
    p: int = 2  # that of the latest ring of polynomials

    def run(self, statement: str) -> _Field | str | None:
        name, root, value = "", "", statement
        if assigned := _ASSIGNMENT.fullmatch(statement):
            name, root, value = assigned[1], assigned[2] or "", assigned[3]
        if re.search(r"\[[\w'\" ]*\]$|^polynomialring|^polygen", value) and "=" not in value:
            self.p = next((self.field(m).p for m in re.findall(r"gf\(.*?\)+?(?=[\[,)])", value)), 2)
            return None
        value = re.sub(r"\b[a-z_]\w*\b(?! ?[=(])", lambda m: self.texts.get(m[0], m[0]), value)
        if len(value) > MAX_LENGTH:
            raise InputError(f"a statement is longer than the limit of {MAX_LENGTH} characters")
        if found := self.defined(value, root):
            self.fields[name] = found
            return found
        if not re.fullmatch(r"[-+*^()\w ]*[-+^0-9][-+*^()\w ]*", value) or _CALL.fullmatch(value):
            return None
        self.texts[name] = value if value.isalnum() else f"({value})"
        return value if re.search("[g-z]", value) else None

    def defined(self, text: str, root: str = "") -> _Field | None:
        if text in self.fields:
            return self.fields[text]
        if printed := _PRINTED.fullmatch(text):
            below = self.sized(printed[1], "", root)
            return below.over(printed[2], root) if printed[2] else below
        if galois := _GALOIS_CLASS.fullmatch(text):
            return self.defined("".join(part or "" for part in galois.groups()) + ")")
        if magma := re.fullmatch(r"(?:ext|extensionfield|quo) ?< ?(.*?)(?:, ?\w+)? ?\|(.*)>", text):
            return self.extended(magma[1], magma[2].strip(), root)
        if method := re.fullmatch(r"(.*)\.extension(\(.*\))", text):
            given, named = _arguments(method[2])
            own = named.get("name") or named.get("names") or "".join(given[1:2])
            return self.extended(method[1], "".join(given[:1]), root or own)
        call = _CALL.fullmatch(text)
        if call and is_bracketed(call[3]) and call[2] != "mod":
            return self.called(call[2], *_arguments(call[3]), root)
        return self.of_residues(text)

    def called(
        self, name: str, given: list[str], named: dict[str, str], root: str
    ) -> _Field | None:
        first, second = [*given, "", ""][:2]
        if name in _FIELDS:
            size = named.get("order") or named.get("characteristic") or first
            degree = named.get("degree") or (second if re.fullmatch("[0-9]+", second) else "")
            root = root or named.get("name") or named.get("names") or ("" if degree else second)
            modulus = named.get("modulus") or named.get("irreducible_poly") or "".join(given[2:3])
            return self.sized(f"({size})^{degree}" if degree else size, modulus, root)
        if name == "ffgen" and (found := self.defined(first)) and found.steps:
            return found
        if name in ("ffgen", "ffinit"):
            raise InputError("PARI picks this polynomial itself; print it, as g.mod, and give that")
        if name in ("poly", "str", "int", "degrees", "conway_poly"):
            if name == "conway_poly":
                return self.sized(f"({first})^{second}", "", root)
            domain = named.get("field") or named.get("domain") or "".join(given[1:][-1:])
            below = self.field(
                f"gf({named['modulus']})" if "modulus" in named else domain or "gf(2)"
            )
            if name == "degrees":
                first = "+".join(f"x^{e.strip()}" for e in first.strip("[]()").split(","))
            return below.over(self.polynomial(first, below.p, named.get("order") == "asc"), root)
        return None

    def field(self, text: str) -> _Field:
        if not (found := self.defined(text.strip())):
            raise InputError(f"{quoted(text)} is no field; give one such as GF(2), or modulus=2")
        return found

    def sized(self, size: str, modulus: str, root: str) -> _Field:
        power = re.fullmatch(r"(.*)\^ ?\(?([0-9]{1,4})\)?", size := _bare(size))
        is_power = power and (power[1].isalnum() or is_bracketed(power[1]))
        base, m = (power[1], int(power[2])) if power and is_power else (size, 1)
        p = parse_number(base, "the size of the field")
        if p > 2 and p.bit_count() == 1:
            p, m = 2, m * (p.bit_length() - 1)
        p, k = prime_power(p) or (check_prime(p), 1)
        if not modulus or modulus == "conway":
            return _conway(_Field(p), m * k, root)
        if re.fullmatch("[a-z_]{2,}", modulus):
            raise InputError(
                f"{quoted(modulus)} is no polynomial. Print the one that your system uses, as "
                "K.modulus(), and give that"
            )
        own = self.defined(modulus)
        text = (
            own.steps[-1][1]
            if own and own.steps
            else self.polynomial(modulus, p, self.is_ascending)
        )
        degree = max(map(int, re.findall(r"[a-z] ?\^ ?\(?([0-9]{1,9})", text)), default=1)
        if degree != m * k:
            raise InputError(
                f"the field has degree {m * k}, but its polynomial has degree {degree}"
            )
        return _Field(p).over(text, root)

    def extended(self, below: str, polynomial: str, root: str) -> _Field:
        base = self.field(below)
        if re.fullmatch("[0-9]{1,4}", polynomial) and not base.steps:
            return _conway(base, int(polynomial), root)
        return base.over(self.polynomial(polynomial, base.p, ascending=True), root)

    def polynomial(self, text: str, p: int, ascending: bool) -> str:
        """A polynomial's text, from text, a coefficient list or an integer in base p."""
        if text.startswith("["):
            digits = [parse_number(c, "a coefficient") for c in text.strip("[], ").split(",")]
            digits = digits if ascending else digits[::-1]
        elif re.fullmatch("[0-9]{1,700}|0x[0-9a-f]{1,600}|0b[01]+|0o[0-7]+", text):
            number, digits = int(text.lstrip("0") or "0") if text.isdigit() else int(text, 0), []
            while number:
                number, digit = divmod(number, p)
                digits.append(digit)
        else:
            return _bare(text)
        return "+".join(f"{c % p}*x^{e}" for e, c in enumerate(digits) if c % p) or "0"

    def of_residues(self, text: str) -> _Field | None:
        """Reads a polynomial of PARI's, whose coefficients look like Mod(1, 2)."""
        if not (moduli := {parse_number(m, "a modulus") for _, m in _RESIDUE.findall(text)}):
            return None
        if len(moduli) > 1:
            raise InputError("the coefficients have different moduli")
        rest = _RESIDUE.sub(r"\1", text).replace("'", "")
        return _Field(check_prime(min(moduli))).over(_bare(re.sub(r"^1 ?\* ?| ?\* ?1$", "", rest)))


def in_our_notation(given: str) -> tuple[str, str] | None:
    """The field in our notation, and a note of any assumption. None for any other text."""
    if len(given) > 16 * MAX_LENGTH:
        return None
    if properties := _GALOIS_PROPERTIES.fullmatch(given.strip()):
        given = f"galois.GF({properties[1]}, irreducible_poly={properties[2].strip()})"
    if not _SIGNS.search(given.strip()):
        return None
    text = re.sub(r"(?<=[-+*,(|=\[])\s*\n|\n\s*(?=[-+*)\]])", " ", _COMMENT.sub("", given))
    session, found = _Session(is_ascending=not re.search("(?i)galois\\.|irreducible_", given)), []
    for line in re.split("[;\n]", text.replace("$.1", "x").replace("**", "^")):
        statement = _PROMPT.sub("", plain(line).strip("`")).strip()
        if result := statement and session.run(re.sub("[‘’“”]", "'", statement)):
            found.append(result)
    # A field of its own outranks one that a later line only prints.
    fields = [each for each in found if isinstance(each, _Field)]
    if stated := [each for each in fields if each.steps and not each.note] or fields:
        last = stated[-1]
        if last.steps or isinstance(found[-1], _Field):
            return str(last), last.note
        session.p = last.p
    if not found:
        raise InputError(
            f"found no field in {quoted(given)}; write one as in 'GF(2^8, modulus=x^8+x^4+x^3+x+1)'"
        )
    return str(_Field(session.p).over(str(found[-1]))), ""


def _conway(prime: _Field, m: int, root: str) -> _Field:
    p = prime.p
    if m == 1:
        return prime
    if not (1 < m <= _CONWAY_BINARY if p == 2 else p < _CONWAY_PRIMES and 1 < p**m < _CONWAY_SIZE):
        raise InputError(
            f"with no polynomial, each system picks its own for GF({p}^{m}). Print the one that "
            "yours uses, as K.modulus() or GF.irreducible_poly, and give that"
        )
    import flint  # slow to import

    polynomial = str(flint.fq_default_ctx(p, m).modulus())
    note = f"no polynomial was given, so Conway's is used, as in that system: {polynomial}"
    return prime.over(polynomial, root, note)


def _arguments(bracketed: str) -> tuple[list[str], dict[str, str]]:
    """Splits a call's arguments into positional and named ones, without their quotes."""
    parts, depth = [""], 0
    for symbol in bracketed[1:-1]:
        depth += (symbol in "([") - (symbol in ")]")
        parts += [""] if symbol == "," and not depth else [parts.pop() + symbol]
    pairs = [re.findall(r"^ ?(?:(\w+) ?=)? ?['\"]?(.*?)['\"]? ?$", part)[0] for part in parts]
    return [value for key, value in pairs if value and not key], dict(pairs)


def _bare(text: str) -> str:
    while is_bracketed(text := text.strip()):
        text = text[1:-1]
    return text
