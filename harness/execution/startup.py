"""Imitates how Linux starts and ends a static 64-bit program, for the emulators."""

import signal
import struct
import sys
from collections.abc import Sequence
from typing import NoReturn

from elftools.elf.elffile import ELFFile

_PHDR, _PHENT, _PHNUM, _PAGESZ, _HWCAP, _RANDOM = 3, 4, 5, 6, 16, 25
_WORDS = 64  # of pointers, before the text of the arguments


def first_stack(elf: ELFFile, arguments: Sequence[str], top: int, capabilities: int = 0) -> bytes:
    """The initial stack, which ends at `top`: the arguments and the auxiliary vector."""
    texts = [f"{argument}\0".encode(errors="replace") for argument in arguments]
    text = b"".join(texts)
    text += bytes(16 + -len(text) % 16)
    pointers = [top - len(text) + sum(map(len, texts[:i])) for i in range(len(texts))]
    first = next(elf.iter_segments("PT_LOAD"))
    auxiliary = {
        _PHDR: first["p_vaddr"] - first["p_offset"] + elf["e_phoff"],
        _PHENT: elf["e_phentsize"],
        _PHNUM: elf["e_phnum"],
        _PAGESZ: 4096,
        _HWCAP: capabilities,
        _RANDOM: top - 16,
    }
    words = [len(texts), *pointers, 0, 0, *(word for pair in auxiliary.items() for word in pair)]
    return struct.pack(f"<{len(words)}Q", *words).ljust(8 * _WORDS, b"\0") + text


def finish(status: int) -> NoReturn:
    """Exits as the emulated program did. A negative status is a signal."""
    sys.exit(status if status >= 0 else f"crashed ({signal.strsignal(-status)})")
