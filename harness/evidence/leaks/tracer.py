"""Links the compiled objects with the taint tracer (c/tracer.c.j2), and runs calls in it."""

import struct
from collections.abc import Sequence
from enum import IntEnum
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from elftools.elf.elffile import ELFFile
from iced_x86 import Decoder

from fieldsmith.harness.evidence.leaks.decode import describe
from fieldsmith.harness.execution.machines import functions_in
from fieldsmith.harness.system.processes import complaint, run
from fieldsmith.harness.toolchain.compiled import Compiled

_FLAGS = ("-mgeneral-regs-only", "-fno-strict-aliasing", "-fno-lto")


class Call(NamedTuple):
    """A call to trace. Its pointers all lead to secrets; `number` is the argument after them."""

    function: str
    buffers: int
    number: int = 0
    prefix: int = -1  # a public first byte for the last buffer
    reveal: int = -1  # lets the first branch on a secret pass: 1 takes it and 0 does not
    absent: int = -1  # which pointer is null
    rows: int = 0  # if any, the first two buffers point to so many rows, and two numbers say so
    answers: str = ""  # what the code is told each time that it discloses a bit, as 0 and 1

    def packed(self, number: int) -> bytes:
        """The call as the tracer's struct request, in which a final 1 bit ends the answers."""
        return struct.pack("=8i", number, *self[1:-1], int(f"{self.answers}1"[::-1], 2))


class Status(IntEnum):
    CLEAN = 0
    LEAKS = 1
    LOST = 2


class Trace(NamedTuple):
    status: int
    at: int  # the last instruction
    revealed_at: int  # the branch that was let pass, or 0
    returned: int  # -1 if secret
    steps: int
    path: int  # a hash of each instruction's place and of each address that it used


class TracerError(Exception):
    """The tracer crashed, or the traced code did."""


class Function(NamedTuple):
    name: str
    address: int
    code: bytes


class Tracer:
    def __init__(self, compiled: Compiled, target: str, calls: Sequence[Call]) -> None:
        self.calls, self.names = calls, list(dict.fromkeys(call.function for call in calls))
        main = compiled.main_object("tracer", *_FLAGS, functions=self.names)
        self.program = compiled.toolchain.link("tracer", [main, *compiled.objects_for(target)])
        self.disclose = f"{compiled.prefix}_{target}_key_disclose"
        targets = compiled.sources.variant.targets
        others = tuple(f"{compiled.prefix}_{t.name}_" for t in targets if t.name != target)
        self.functions = [f for f in functions_of(self.program) if not f.name.startswith(others)]

    def run(self) -> dict[Call, Trace]:
        main = next(f.address for f in self.functions if f.name == "main")
        span = max(f.address + len(f.code) for f in self.functions)
        disclose = next((f.address for f in self.functions if f.name == self.disclose), 0)
        parts = [struct.pack("=4Q", main, span, disclose, len(self.functions))]
        for function in self.functions:
            records = describe(function.code)
            parts += [struct.pack("=2Q", function.address, len(records)), records]
        parts += [call.packed(self.names.index(call.function)) for call in self.calls]
        outcome = run([self.program], b"".join(parts))
        if outcome.returncode:
            raise TracerError(complaint(outcome))
        traces = map(Trace._make, struct.iter_unpack("=6q", outcome.stdout))
        return dict(zip(self.calls, traces, strict=True))

    def instruction(self, address: int) -> str:
        for f in self.functions:
            if 0 <= (offset := address - f.address) < len(f.code):
                return f"{f.name}+{offset:#x}: {Decoder(64, f.code[offset:], ip=address).decode()}"
        return "its first instruction"


def functions_of(path: Path) -> list[Function]:
    elf = ELFFile(BytesIO(path.read_bytes()))
    text = elf.get_section_by_name(".text")
    assert text
    code, start = text.data(), text["sh_addr"]
    return [
        Function(name, span.start, code[span.start - start : span.stop - start])
        for name, span in functions_in(elf)
        if 0 <= span.start - start < len(code)
    ]
