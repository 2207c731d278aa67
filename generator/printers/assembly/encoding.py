"""Encodes x86-64 instructions with PeachPy, which no other module imports."""

import sys
from functools import cache, lru_cache
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from ...errors import InputError
from .machine import Instruction, Memory, Place

# Where Debian installs it, which a virtual environment does not see.
SYSTEM_PACKAGES = "/usr/lib/python3/dist-packages"
HOW_TO_INSTALL = (
    "install it with `apt install python3-peachpy`, or with "
    "`pip install git+https://github.com/Maratyszcza/PeachPy`"
)


class Encoded(NamedTuple):
    code: bytes
    text: str  # in Intel's order
    go: str  # as a line of Go's assembly


@lru_cache(1 << 16)
def encode(instruction: Instruction) -> Encoded:
    x86 = peachpy()

    def operand(item: Place | int) -> Any:
        if isinstance(item, Memory):
            return [getattr(x86.registers, item.base) + item.offset]
        if isinstance(item, str):
            return getattr(x86.registers, item)
        return x86.operand.RIPRelativeOffset(item) if instruction.mnemonic[0] == "J" else item

    made = getattr(x86, instruction.mnemonic)(*map(operand, instruction.operands))
    made.go_name = None  # so Go gets these very bytes, on whose length the jumps depend
    return Encoded(bytes(made.encode()), str(made), made.format("go"))


@cache
def peachpy() -> ModuleType:
    found = [spec for spec in _find("peachpy") if spec.submodule_search_locations]
    usable = [spec for spec in found if Path(spec.origin or "").with_name("x86_64").is_dir()]
    if not usable:
        problem = "PyPI's release of 2013 is too old" if found else "it is not installed"
        raise InputError(f"assembly needs PeachPy 0.2, but {problem}; {HOW_TO_INSTALL}")
    try:
        for spec in (*_find("six")[:1], usable[0]):
            _load(spec)
        return import_module("peachpy.x86_64")
    except ImportError as error:
        raise InputError(f"PeachPy does not load ({error}); {HOW_TO_INSTALL}") from error


def _find(name: str) -> list[ModuleSpec]:
    specs = (PathFinder.find_spec(name, path) for path in (sys.path, [SYSTEM_PACKAGES]))
    return [spec for spec in specs if spec and spec.origin]


def _load(spec: ModuleSpec) -> None:
    """Imports one module, without putting its neighbours on the path."""
    if spec.loader and spec.name not in sys.modules:
        sys.modules[spec.name] = module = module_from_spec(spec)
        try:
            spec.loader.exec_module(module)
        except BaseException:
            del sys.modules[spec.name]
            raise
