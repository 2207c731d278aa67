"""Measures the size of one target's code and tables."""

from pathlib import Path

from elftools.common.exceptions import ELFError
from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile

from fieldsmith.generator.library.files import Library


def sizes(library: Library, own_object: Path) -> dict[str, int | None]:
    """`library` has one target. Code includes the constants that the compiler pools beside it."""
    return {
        "code_bytes": _loaded_bytes(own_object),
        "table_bytes": sum(table.byte_length for table in library.tables),
    }


def _loaded_bytes(path: Path) -> int | None:
    """None for an object that is not ELF."""
    with path.open("rb") as file:
        try:
            sections = list(ELFFile(file).iter_sections("SHT_PROGBITS"))
        except ELFError:
            return None
    return sum(s["sh_size"] for s in sections if s["sh_flags"] & SH_FLAGS.SHF_ALLOC)
