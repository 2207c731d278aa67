"""Runs a static AArch64 Linux program under Unicorn, with the few system calls that ours make."""

import errno
import signal
import struct
import sys
import time
from contextlib import suppress
from pathlib import Path
from threading import Thread

import unicorn
from elftools.elf.sections import SymbolTableSection
from unicorn.arm64_const import UC_ARM64_REG_X8
from unicorn.unicorn import UcError

from fieldsmith.harness.execution.machines import MACHINES, PAGE, STACK_BYTES, STACK_TOP, Image
from fieldsmith.harness.execution.startup import finish, first_stack

MACHINE = MACHINES["aarch64"]
CAPABILITIES = 0b1111011  # floats, NEON, AES, PMULL, SHA-1 and SHA-256
HEAP = 4 << 20
_SYSTEM_CALL = 2  # among QEMU's exceptions
_CALLS = {
    63: "transfer",
    64: "transfer",
    65: "transfer_parts",
    66: "transfer_parts",
    94: "exit",
    103: "setitimer",
    130: "tkill",
    131: "tgkill",
    134: "sigaction",
    214: "brk",
    222: "mmap",
    226: "mprotect",
}


class Process:
    def __init__(self, arguments: list[str]) -> None:
        image = Image(MACHINE, Path(arguments[0]))
        self.cpu, self.elf, self.free = image.cpu, image.elf, image.end + PAGE
        self.heap = self.heap_start = self.mmap(0, HEAP, 0)
        self.handlers: dict[int, int] = {}
        self.status: int | None = None
        self.signal: int = signal.SIGSEGV  # what an early stop means
        stack = first_stack(self.elf, arguments, STACK_TOP, CAPABILITIES)
        self.cpu.mem_write(STACK_TOP - len(stack), stack)
        self.cpu.reg_write(MACHINE.sp, STACK_TOP - len(stack))
        self.cpu.hook_add(unicorn.UC_HOOK_INTR, self._trap)

    def run(self) -> int:
        """Returns the exit status, or minus a fatal signal, whose handler may print a report."""
        self._go(self.elf["e_entry"])
        if self.status is None and self.signal in self.handlers:
            self.cpu.reg_write(MACHINE.arguments[0], self.signal)
            self.cpu.reg_write(MACHINE.sp, STACK_TOP - STACK_BYTES // 2)
            self._go(self.handlers[self.signal])
        return -self.signal if self.status is None else self.status

    def _go(self, address: int) -> None:
        with suppress(UcError):
            self.cpu.emu_start(address, 0)

    def _trap(self, _: object, exception: int, __: object) -> None:
        if exception != _SYSTEM_CALL:
            self.signal = signal.SIGILL
            self.cpu.emu_stop()
            return
        name = _CALLS.get(self.cpu.reg_read(UC_ARM64_REG_X8))
        values = map(self.cpu.reg_read, MACHINE.arguments[:3])
        result = getattr(self, name)(*values) if name else -errno.ENOSYS
        self.cpu.reg_write(MACHINE.arguments[0], (result or 0) % 2**64)

    def _words(self, address: int, count: int) -> tuple[int, ...]:
        return struct.unpack(f"<{count}Q", self.cpu.mem_read(address, 8 * count))

    def _watch(self, seconds: int) -> None:
        """Stands in for c/watchdog.h, as Unicorn cannot resume after a stop at any place."""
        time.sleep(seconds)  # most programs end before the slow search for the symbol
        table = self.elf.get_section_by_name(".symtab")
        if isinstance(table, SymbolTableSection) and (s := table.get_symbol_by_name("progressed")):
            while any(self.cpu.mem_read(s[0]["st_value"], 4)):
                self.cpu.mem_write(s[0]["st_value"], bytes(4))
                deadline = time.process_time() + seconds
                while time.process_time() < deadline:
                    time.sleep(1)
            self.signal = signal.SIGPROF
            self.cpu.emu_stop()

    def transfer(self, file: int, address: int, size: int) -> int:
        if file == 0:
            self.cpu.mem_write(address, data := sys.stdin.buffer.read(size))
            return len(data)
        stream = sys.stdout if file == 1 else sys.stderr
        return size and stream.buffer.write(self.cpu.mem_read(address, size))

    def transfer_parts(self, file: int, parts: int, count: int) -> int:
        return sum(self.transfer(file, *self._words(parts + 16 * i, 2)) for i in range(count))

    def mmap(self, _: int, size: int, __: int) -> int:
        start, size = self.free, size + -size % PAGE
        self.cpu.mem_map(start, size, unicorn.UC_PROT_READ | unicorn.UC_PROT_WRITE)
        self.free += size
        return start

    def mprotect(self, start: int, size: int, protection: int) -> None:
        self.cpu.mem_protect(start, size, protection)

    def brk(self, end: int, *_: int) -> int:
        if 0 <= end - self.heap_start <= HEAP:
            self.heap = end
        return self.heap

    def sigaction(self, number: int, action: int, _: int) -> None:
        if action:
            [self.handlers[number]] = self._words(action, 1)

    def setitimer(self, _: int, timer: int, __: int) -> None:
        Thread(target=self._watch, args=self._words(timer, 1), daemon=True).start()

    def exit(self, status: int, *_: int) -> None:
        self.status = status
        self.cpu.emu_stop()

    def tkill(self, _: int, number: int, __: int) -> None:
        self.signal = number
        self.cpu.emu_stop()

    def tgkill(self, _: int, thread: int, number: int) -> None:
        self.tkill(thread, number, 0)


if __name__ == "__main__":
    finish(Process(sys.argv[1:]).run())
