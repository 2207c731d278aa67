"""Runs a bare-metal program: an ELF file under Unicorn, or WebAssembly under Wasmtime.

`c/system.h` defines the little input and output that it may ask for.
"""

import signal
import sys
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, Literal

EXIT, PENDING = 3, 4
SECONDS = 1800  # for the whole program


class Program(ABC):
    pending = 0  # the address of the output that it has yet to send
    byte_order: Literal["little", "big"] = "little"

    @abstractmethod
    def read(self, address: int, size: int) -> bytes: ...

    @abstractmethod
    def write(self, address: int, data: bytes) -> None: ...

    @abstractmethod
    def start(self, argc: int) -> int: ...

    def run(self, argc: int) -> int:
        try:
            return self.start(argc)
        finally:
            if self.pending:
                used = int.from_bytes(self.read(self.pending, 4), self.byte_order)
                self.transfer(1, self.pending + 4, used)

    def transfer(self, file: int, address: int, size: int) -> int:
        if file == EXIT:
            sys.exit(size)
        if file == PENDING:
            self.pending = address
        elif file == 0:
            if size := len(data := sys.stdin.buffer.read(size)):
                self.write(address, data)
        elif size:
            (sys.stdout if file == 1 else sys.stderr).buffer.write(self.read(address, size))
        return size


class Elf(Program):
    def __init__(self, machine: str, path: Path) -> None:
        from fieldsmith.harness.execution.machines import MACHINES, Image

        self.image = Image(MACHINES[machine], path)
        self.cpu, self.byte_order = self.image.cpu, self.image.machine.byte_order

    def read(self, address: int, size: int) -> bytes:
        return bytes(self.cpu.mem_read(address, size))

    def write(self, address: int, data: bytes) -> None:
        self.cpu.mem_write(address, data)

    def start(self, argc: int) -> int:
        import unicorn
        from unicorn.unicorn import UcError

        image, cpu, machine = self.image, self.cpu, self.image.machine
        arguments = machine.arguments[:3]
        start, serve = map(image.symbol, ("harness_start", "harness_transfer"))

        def on_transfer(*_: object) -> None:
            cpu.reg_write(arguments[0], self.transfer(*map(cpu.reg_read, arguments)))

        cpu.hook_add(unicorn.UC_HOOK_CODE, on_transfer, begin=serve & ~1, end=serve & ~1)
        cpu.reg_write(arguments[0], argc)
        cpu.reg_write(machine.sp, cpu.reg_read(machine.sp) - 64)  # PowerPC writes above it
        cpu.reg_write(machine.link, image.start | start & 1)
        try:
            cpu.emu_start(start, image.start)
        except UcError as error:
            sys.exit(f"crashed ({error})")
        return int(cpu.reg_read(arguments[0]))


class Wasm(Program):
    def __init__(self, path: Path) -> None:
        import wasmtime

        self.store, number = wasmtime.Store(), wasmtime.ValType.i32()
        linker, signature = wasmtime.Linker(self.store.engine), ([number] * 3, [number])
        linker.define_func("harness", "transfer", wasmtime.FuncType(*signature), self.transfer)
        module = wasmtime.Module.from_file(self.store.engine, str(path))
        self.exports: Any = linker.instantiate(self.store, module).exports(self.store)

    def read(self, address: int, size: int) -> bytes:
        return bytes(self.exports["memory"].read(self.store, address, address + size))

    def write(self, address: int, data: bytes) -> None:
        self.exports["memory"].write(self.store, data, address)

    def start(self, argc: int) -> int:
        import wasmtime

        try:
            return int(self.exports["harness_start"](self.store, argc))
        except wasmtime.Trap as trap:
            sys.exit(f"crashed ({str(trap).strip().splitlines()[-1].strip()})")


def main(machine: str, path: str, *arguments: str) -> int:
    signal.alarm(SECONDS)
    program = Wasm(Path(path)) if machine == "wasm32" else Elf(machine, Path(path))
    return program.run(1 + len(arguments))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
