"""Emulates the RISC-V instructions that Unicorn lacks, by trapping them and using the IR."""

from collections.abc import Mapping

import unicorn
from unicorn.riscv_const import UC_RISCV_REG_PC, UC_RISCV_REG_X0
from unicorn.unicorn_py3.unicorn import Uc, UcError

from fieldsmith.generator.ir.nodes import WORD
from fieldsmith.generator.ir.operations import evaluate

_ILLEGAL_INSTRUCTION = 2
_REGISTER_FIELDS = 7, 15, 20  # where the result's number starts, and each operand's
_OPCODE = ~sum(31 << at for at in _REGISTER_FIELDS)


def lend(cpu: Uc, encodings: Mapping[str, int]) -> None:
    """`encodings` has each operation's R-type instruction, with x0 for all three registers."""
    operations = {encoding: op for op, encoding in encodings.items()}

    def on_trap(_: object, exception: int, __: object) -> None:
        # Unicorn has already stepped over it.
        instruction = int.from_bytes(cpu.mem_read(cpu.reg_read(UC_RISCV_REG_PC) - 4, 4), "little")
        op = operations.get(instruction & _OPCODE)
        if exception != _ILLEGAL_INSTRUCTION or op is None:
            raise UcError(unicorn.UC_ERR_EXCEPTION)
        result, *operands = (UC_RISCV_REG_X0 + (instruction >> at & 31) for at in _REGISTER_FIELDS)
        [word] = evaluate(op, None, WORD, [(cpu.reg_read(operand),) for operand in operands])
        cpu.reg_write(result, word)

    if operations:
        cpu.hook_add(unicorn.UC_HOOK_INTR, on_trap)
