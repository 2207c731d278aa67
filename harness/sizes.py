"""The bytes that one target's code and constants take."""

import struct
from collections.abc import Iterator
from pathlib import Path

from fieldsmith.generator.library import Library

_ELF64_LITTLE = b"\x7fELF\x02\x01"
_PROGBITS, _ALLOC = 1, 2


def sizes(library: Library, own_object: Path) -> dict[str, int | None]:
    """`library` has one target. Code includes the constants that the compiler pools beside it."""
    elf = own_object.read_bytes()
    return {
        "code_bytes": sum(_loaded_sections(elf)) if elf.startswith(_ELF64_LITTLE) else None,
        "table_bytes": sum(table.size * table.bits // 8 for table in library.tables),
    }


def _loaded_sections(elf: bytes) -> Iterator[int]:
    start, stride, count = struct.unpack_from("<Q10xHH", elf, 0x28)
    for i in range(count):
        kind, flags, size = struct.unpack_from("<4xIQ16xQ", elf, start + i * stride)
        if kind == _PROGBITS and flags & _ALLOC:
            yield size
