"""A child process that runs experiments under Unicorn, and finds where two traces diverge."""

import ctypes
import pickle
import sys
from ctypes import byref, c_uint64, c_void_p
from functools import cache
from pathlib import Path
from typing import NamedTuple, cast

import unicorn
from unicorn.unicorn_py3.unicorn import Uc, UcError, uclib

from fieldsmith.harness.evidence.leaks.divisions import divisions
from fieldsmith.harness.evidence.leaks.runs import Argument, Decoded, Experiment, Rows
from fieldsmith.harness.execution import riscv
from fieldsmith.harness.execution.machines import MACHINES, STACK_TOP, Image, functions_in

ENTRY_BITS = 15  # a record has 2^15 entries, which in a first run stand for 2^15 events each
# Our memory is a stack, and above it a slot for the call and one for each argument.
MEMORY, STACK, SLOT, SLOTS = STACK_TOP, 8 << 20, 1 << 20, 20
# An experiment ends early once it has had so many runs, and so many events in them.
ENOUGH = (2, 6_000_000), (4, 1_000_000)
TOO_LONG = "it runs for too long"


class Record(ctypes.Structure):
    _fields_ = (
        *((name, c_void_p) for name in ("stop", "memory")),
        *((name, c_uint64) for name in ("big_endian", "first", "shift", "events", "hash", "pc")),
        *((name, c_uint64 * (1 << ENTRY_BITS)) for name in ("hashes", "pcs")),
    )


class Finding(NamedTuple):
    runs: int
    events: int
    leak: str = ""
    lost: str = ""  # why the code could not be followed


class Lost(Exception):
    """A call did not return."""


class Emulator:
    def __init__(self, machine: str, program: Path, recorder: Path) -> None:
        self.image, self.hooks = Image(MACHINES[machine], program), ctypes.CDLL(str(recorder))
        self.cpu, self.symbols = cast(Uc, self.image.cpu), functions_in(self.image.elf)
        self.functions = dict(self.symbols)  # static ones may share a name
        self.memory = (ctypes.c_char * (STACK + SLOT * SLOTS))()
        stop = ctypes.cast(uclib.uc_emu_stop, c_void_p)
        self.record = Record(stop, ctypes.addressof(self.memory), not self.image.elf.little_endian)
        self.decode = cache(self._decode)
        # Unicorn's Python interface takes only callbacks in Python, so these calls go below it.
        device = self.hooks.on_read, byref(self.record), self.hooks.on_write, byref(self.record)
        _check(uclib.uc_mmio_map(self.cpu._uch, MEMORY, len(self.memory), *device))
        self._hook(unicorn.UC_HOOK_BLOCK, "on_block")
        self._hook(unicorn.UC_HOOK_MEM_READ | unicorn.UC_HOOK_MEM_WRITE, "on_access")
        for at, operands in divisions(self.image, (span for _, span in self.symbols)):
            self.cpu.hook_add(unicorn.UC_HOOK_CODE, self._on_division, operands, at, at)

    def backend(self, prefix: str) -> str:
        """The target in use. Call this first: the call that picks it has a different trace."""
        self.call(f"{prefix}_fe_to_bytes", (b"", b""))
        self.call(f"{prefix}_backend", ())
        name = self.cpu.reg_read(self.image.machine.arguments[0])
        return self.cpu.mem_read(name, self.image.end - name).partition(b"\0")[0].decode()

    def examine(self, experiment: Experiment) -> Finding:
        function, runs = experiment
        reference, events, done = None, 0, 0
        try:
            for run in runs:
                if any(done >= fewest and events > most for fewest, most in ENOUGH):
                    break
                trace = self.call(function, run)
                reference, events, done = reference or trace, events + self.record.events, done + 1
                if trace != reference:
                    first = _parting(reference, trace) << ENTRY_BITS
                    return Finding(done, events, self._leak(function, [runs[0], run], first))
        except Lost as error:
            return Finding(done, events, lost=str(error))
        return Finding(done, events)

    def call(self, function: str, run: tuple[Argument, ...], first: int | None = None) -> list[int]:
        """Runs a call. Gives its trace's hashes at intervals, or for each event from `first`."""
        machine, record, words = self.image.machine, self.record, [self.functions[function].start]
        for slot, value in enumerate([self._plain(argument) for argument in run], 1):
            if isinstance(rows := run[slot - 1], Rows) and isinstance(value, bytes):
                address = self._put(SLOTS - slot, value)
                value = address.to_bytes(machine.bits // 8, machine.byte_order) * rows.pointers
            words.append(value if isinstance(value, int) else self._put(slot, value))
        packed = (word.to_bytes(machine.bits // 8, machine.byte_order) for word in words)
        start, end = self.functions["harness_call"].start, self.image.start
        self.cpu.reg_write(machine.arguments[0], self._put(0, b"".join(packed)))
        self.cpu.reg_write(machine.sp, MEMORY + STACK - 64)  # PowerPC writes in its caller's frame
        self.cpu.reg_write(machine.link, end | start & 1)
        record.first, record.shift = (0, ENTRY_BITS) if first is None else (first, 0)
        record.events = record.hash = 0
        try:
            self.cpu.emu_start(start, end)
        except UcError as error:
            raise Lost(f"{error} near {self.place(record.pc)}") from None
        if first is None and record.events >> 2 * ENTRY_BITS:
            raise Lost(TOO_LONG)
        return list(record.hashes[: (record.events - 1 - record.first >> record.shift) + 1])

    def output(self, size: int) -> bytes:
        """What the last call left in its first argument."""
        return ctypes.string_at(byref(self.memory, STACK + SLOT), size)

    def place(self, address: int) -> str:
        for name, span in self.symbols:
            if 0 <= (offset := address - (span.start & ~1)) < len(span):
                return f"{name}+{offset:#x}"
        return f"{address:#x}"

    def _leak(self, function: str, runs: list[tuple[Argument, ...]], first: int) -> str:
        """Runs both again, slowly, to name the instruction."""
        hook = self._hook(unicorn.UC_HOOK_CODE, "on_instruction")
        self.cpu.ctl_flush_tb()
        at = _parting(*(self.call(function, run, first) for run in runs))
        uclib.uc_hook_del(self.cpu._uch, hook)
        self.cpu.ctl_flush_tb()
        lines = [f"a secret steers {self.place(self.record.pcs[at])}, which differs between"]
        return "\n".join(lines + [", ".join(filter(None, map(_shown, run))) for run in runs])

    def _plain(self, argument: Argument) -> int | bytes:
        argument = argument.row if isinstance(argument, Rows) else argument
        if not isinstance(argument, Decoded):
            return argument
        return b"".join(self.decode(*argument[:3], data) for data in argument.encodings)

    def _decode(self, decoder: str, doubler: str, size: int, data: bytes) -> bytes:
        self.call(decoder, (b"", data, len(data)))
        if doubler:
            self.call(doubler, (b"", self.output(size), self.output(size)))
        return self.output(size)

    def _put(self, slot: int, data: bytes) -> int:
        at = STACK + slot * SLOT
        ctypes.memmove(byref(self.memory, at), data, len(data))
        return MEMORY + at

    def _hook(self, kind: int, name: str) -> ctypes.c_size_t:
        handle, callback = ctypes.c_size_t(), (self.hooks[name], byref(self.record))
        span = self.image.start, self.image.end
        _check(uclib.uc_hook_add(self.cpu._uch, byref(handle), kind, *callback, *span))
        return handle

    def _on_division(self, _: object, address: int, size: int, operands: list[int]) -> None:
        self.record.pc = address
        for value in map(self.cpu.reg_read, operands):
            self.hooks.note(self.cpu._uch, c_uint64(value), byref(self.record))


def _check(status: int) -> None:
    if status:
        raise UcError(status)


def _parting(one: list[int], other: list[int]) -> int:
    return next(i for i, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1])


def _shown(argument: Argument) -> str:
    argument = argument.row if isinstance(argument, Rows) else argument
    if isinstance(argument, Decoded):
        values = " ".join(data.hex() for data in dict.fromkeys(argument.encodings))
        return f"twice {values}" if argument.doubler else values
    return argument.hex() if isinstance(argument, bytes) else str(argument)


def main() -> None:
    """Reads a job from standard input, and writes its findings: none if another target runs."""
    setting, prefix, target, encodings, experiments = pickle.load(sys.stdin.buffer)
    emulator = Emulator(*setting)
    riscv.lend(emulator.cpu, encodings)
    findings = []
    for experiment in experiments if emulator.backend(prefix) == target else ():
        findings.append(tuple(found := emulator.examine(experiment)))
        if found.lost == TOO_LONG:  # the others might each hang in the same place
            break
    pickle.dump(findings, sys.stdout.buffer)


if __name__ == "__main__":
    main()
