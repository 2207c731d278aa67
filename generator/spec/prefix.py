"""Checks and derives the prefix, which starts C identifiers and names folders and files."""

import re
from hashlib import sha256

from ..algebra import gf2
from ..errors import InputError
from .model import BinaryField, Curve, ExtensionField
from .text import normalised, quoted

MAX_PREFIX_LENGTH = 48
# C's keywords, then the system headers that P.h would hide once its folder is on the include path:
# those of ISO C, those of POSIX, and those that they, C++'s headers or the generated files include.
_RESERVED = re.compile(
    "auto|bool|break|case|char|const|continue|default|do|double|else|enum|extern|false|float|for"
    "|goto|if|inline|int|long|register|restrict|return|short|signed|sizeof|static|struct|switch"
    "|true|typedef|union|unsigned|void|volatile|while"
    "|assert|complex|ctype|errno|fenv|inttypes|iso646|limits|locale|math|setjmp|signal|string|time"
    "|std(align|arg|atomic|bit|bool|ckdint|countof|def|int|io|lib|noreturn)|tgmath|threads|uchar"
    "|wchar|wctype"
    "|aio|cpio|devctl|dirent|dlfcn|endian|fcntl|fmtmsg|fnmatch|ftw|glob|grp|iconv|langinfo|libgen"
    "|libintl|monetary|mqueue|ndbm|netdb|nl_types|poll|pthread|pwd|regex|sched|search|semaphore"
    "|spawn|strings|syslog|tar|termios|ucontext|ulimit|unistd|utime|utmpx|wordexp"
    "|alloca|arm_(acle|bf16|fp16|neon|vector_types)|byteswap|cpuid|elf|features|getopt|malloc"
    "|mm3dnow|mm_malloc|syscall|syslimits|xlocale|.*intrin"
)


def check_prefix(text: str) -> str:
    if len(text) > MAX_PREFIX_LENGTH:
        problem = f"is longer than the limit of {MAX_PREFIX_LENGTH} characters"
    elif not re.fullmatch("[A-Za-z](_?[A-Za-z0-9])*", text):
        problem = (
            "must be a C identifier: a letter, then letters and digits, "
            "with single underscores between them"
        )
    elif _RESERVED.fullmatch(text.lower()):
        problem = "is reserved: it is a C keyword or the name of a system header"
    else:
        return text
    raise InputError(f"the prefix {quoted(text)} {problem}")


def prefix_from_name(name: str) -> str:
    """'My Curve-1' gives my_curve_1. One with no Latin letter or digit gives nothing."""
    unaccented = re.sub("[\u0300-\u036f]", "", normalised("NFKD", name))
    prefix = "_".join(re.findall("[a-z0-9]+", unaccented.lower()))
    if not prefix:
        return ""
    usable = prefix[0].isalpha() and not _RESERVED.fullmatch(prefix)
    return check_prefix((prefix if usable else f"fs_{prefix}")[:MAX_PREFIX_LENGTH].rstrip("_"))


def default_prefix(field: BinaryField | ExtensionField, curve: Curve | None) -> str:
    """gf2_233_74 for z^233 + z^74 + 1; over it, koblitz0_233_74 if a = 0, or curve233_HASH."""
    if tower := field.tower:
        size = f"{field.degree}" if tower.p == 2 else f"{tower.p.bit_length()}x{field.degree}"
        numbers = [n for step in tower.steps for n in (step.degree, *step.tail)]
        numbers += (
            tower.p,
            tower.is_dense,
            *map(field.written, (curve.a, curve.b) if curve else ()),
        )
        return f"{'curve' if curve else 'tower'}{size}_{_digest(*numbers)}"
    if isinstance(field, ExtensionField):
        return _odd_prefix(field, curve)
    if field.normal:
        return _normal_prefix(field, curve)
    if curve and not curve.is_koblitz:
        return f"curve{field.degree}_{_digest(field.modulus, curve.a, curve.b)}"
    degree, *middle, _ = map(str, gf2.exponents(field.modulus))
    if len(middle) > 3:
        middle = [_digest(field.modulus)]
    return "_".join([f"koblitz{curve.a}" if curve else "gf2", degree, *middle])


def _normal_prefix(field: BinaryField, curve: Curve | None) -> str:
    """gf2_233_normal2 for type 2; over it, koblitz0_233_normal2 or curve233_HASH_normal2."""
    assert field.normal
    stem = f"koblitz{curve.a}_{field.degree}" if curve else f"gf2_{field.degree}"
    if curve and not curve.is_koblitz:
        stem = f"curve{field.degree}_{_digest(*map(field.written, (curve.a, curve.b)))}"
    return f"{stem}_normal{field.normal.type}"


def _odd_prefix(field: ExtensionField, curve: Curve | None) -> str:
    """gf2e29m3_x7m2 for GF(2^29-3)[x]/(x^7-2); over it, curve29x7_HASH."""
    p, m = field.characteristic, field.degree
    if curve:
        return f"curve{p.bit_length()}x{m}_{_digest(p, m, field.omega, curve.a, curve.b)}"
    text = field.text.lower().replace("[x]/(x^", "_x")
    return text.translate(str.maketrans("^-+", "emp", "()"))


def _digest(*numbers: int) -> str:
    return sha256(",".join(map(hex, numbers)).encode()).hexdigest()[:8]
