"""Tells the tracer what each x86-64 instruction reads, writes and can leak through timing."""

import re
import struct
from enum import IntEnum
from functools import lru_cache
from typing import Any

from iced_x86 import (
    Decoder,
    FlowControl,
    Instruction,
    InstructionInfoFactory,
    MemorySizeExt,
    Mnemonic,
    OpAccess,
    OpKind,
    Register,
    RegisterExt,
    UsedMemory,
)

# The tracer keeps one bit of secrecy for each cell: the low byte and the rest of 16 integer
# registers and of 8 mask registers, 32 vector registers, 6 flags, and the value just loaded.
_MASKS, _VECTORS, _FLAGS = 32, 48, 80
_LOADED = 1 << 127
_ARITHMETIC_FLAGS = 0x3F
_NAMES = {value: name.lower() for name, value in vars(Mnemonic).items() if name.isupper()}
_NO_REGISTER, _THIS_INSTRUCTION = 16, 17
_HIGH_BYTES = {Register.AH, Register.CH, Register.DH, Register.BH}
# The low byte of these results comes from low bytes alone. Compilers leave rubbish above a bool.
_UPWARD = re.compile(
    "mov|cmov.*|lea|and|or|xor|not|neg|add|sub|inc|dec|push|pop|k(mov|andn?|or|xn?or|not)[bwdq]"
)
# Of a register and itself, these give all ones or a mask of the carry.
_CANCELS = re.compile("kxnor.|v?pcmpeq.|sbb")
_TELLS_ALL = re.compile("i?div|prefetch.*")
_TELLS_SECOND = re.compile(".*maskmov.*|bt[crs]?")  # that operand picks the bytes in memory
_WRITES = (OpAccess.WRITE, OpAccess.COND_WRITE, OpAccess.READ_WRITE, OpAccess.READ_COND_WRITE)
_PLACE = struct.Struct("=iBBBB")  # struct place in the tracer
_TAIL = struct.Struct("=iBBBB?23x")  # the rest of struct op


class Kind(IntEnum):
    PLAIN = 0
    STEPPING = 1  # moves a pointer, so it must run even on secret data
    REPEATED = 2
    BRANCH = 3
    JUMP = 4
    CALL = 5
    RETURN = 6
    UNKNOWN = 7


_FLOWS = {
    FlowControl.NEXT: Kind.PLAIN,
    FlowControl.CONDITIONAL_BRANCH: Kind.BRANCH,
    FlowControl.UNCONDITIONAL_BRANCH: Kind.JUMP,
    FlowControl.INDIRECT_BRANCH: Kind.JUMP,
    FlowControl.CALL: Kind.CALL,
    FlowControl.RETURN: Kind.RETURN,
}


def describe(code: bytes) -> bytes:
    """A record for each instruction of a function."""
    return b"".join(_record(code[i.ip : i.next_ip]) for i in Decoder(64, code))


@lru_cache(1 << 17)
def _record(code: bytes) -> bytes:
    decoder = Decoder(64, code)
    op = decoder.decode()
    info, name = InstructionInfoFactory().info(op), _NAMES[op.mnemonic]
    kind = _FLOWS.get(op.flow_control, Kind.UNKNOWN)
    reads = _LOADED | (op.rflags_read & _ARITHMETIC_FLAGS) << _FLAGS
    writes = (op.rflags_modified & _ARITHMETIC_FLAGS) << _FLAGS
    for used in info.used_registers() if name != "vzeroupper" else ():
        cells = _cells(used.register)
        partial = RegisterExt.is_gpr16(used.register) or used.register in _HIGH_BYTES
        if used.access != OpAccess.WRITE or partial:
            reads |= cells
        if used.access in _WRITES:
            writes |= cells
        if RegisterExt.is_st(used.register) or RegisterExt.is_mm(used.register):
            kind = Kind.UNKNOWN
    if name in ("and", "test") and _keeps_only_the_low_byte(op):
        reads &= ~(2 << 2 * _number(op.op0_register))
    if _CANCELS.fullmatch(name):
        first, second = (op.op_register(op.op_count - i) for i in (2, 1))
        reads &= ~_cells(first) if first == second else ~0
    if sets_a_constant := _sets_a_constant(op, name):
        reads &= ~_cells(op.op0_register)

    exposes, load, store = 0, None, None
    for memory in info.used_memory():
        exposes |= _cells(memory.base) | _cells(memory.index)
        # A mask can suppress an access, but a permutation reads all of its source regardless.
        mask = 0 if name.startswith("vperm") else _cells(op.op_mask)
        # At most eight 64-bit elements fit, so only the mask's low byte counts for them.
        exposes |= mask & mask >> 1 if MemorySizeExt.element_size(op.memory_size) == 8 else mask
        if _TELLS_SECOND.fullmatch(name):
            exposes |= _cells(op.op1_register)
        if memory.vsib_size or "maskmovdqu" in name or MemorySizeExt.size(memory.memory_size) > 64:
            kind = Kind.UNKNOWN
        elif memory.segment != Register.FS:  # the stack protector's canary
            overwritten = _WRITES if op.is_string_instruction else (OpAccess.WRITE,)
            load = load if memory.access in overwritten or sets_a_constant else memory
            store = memory if memory.access in _WRITES else store
    if kind in (Kind.BRANCH, Kind.JUMP, Kind.RETURN) or _TELLS_ALL.fullmatch(name):
        exposes |= reads

    stack = _cells(Register.RSP)
    if op.is_string_instruction:
        pointers = _cells(Register.RSI) | _cells(Register.RDI) | _cells(Register.RCX)
        kind = Kind.UNKNOWN if not store else Kind.REPEATED if op.has_rep_prefix else Kind.STEPPING
        exposes |= reads & pointers
        writes &= ~pointers
    elif kind == Kind.PLAIN and writes & stack:
        kind = Kind.STEPPING
        exposes |= 0 if op.is_stack_instruction else reads
    if kind == Kind.BRANCH and not op.is_jcc_short_or_near:
        kind = Kind.UNKNOWN

    places = [_place(op, load), _place(op, store)]
    if op.is_jmp_near_indirect and op.op0_kind == OpKind.REGISTER:
        places[0] = _PLACE.pack(0, _number(op.op0_register), _NO_REGISTER, 0, 0)
    distance = _signed(op.near_branch_target)
    relative = op.is_ip_rel_memory_operand and decoder.get_constant_offsets(op).displacement_offset
    upward = bool(_UPWARD.fullmatch(name)) and not {op.op0_register, op.op1_register} & _HIGH_BYTES
    tail = _TAIL.pack(distance, op.len, kind, op.condition_code, relative, upward)
    masks = (reads, writes & ~stack, exposes)
    return b"".join([*(mask.to_bytes(16, "little") for mask in masks), *places, tail])


def _keeps_only_the_low_byte(op: Instruction) -> bool:
    whole = RegisterExt.is_gpr32(op.op0_register) or RegisterExt.is_gpr64(op.op0_register)
    is_constant = op.op1_kind not in (OpKind.REGISTER, OpKind.MEMORY)
    return whole and is_constant and op.immediate(1) < 256


def _sets_a_constant(op: Instruction, name: str) -> bool:
    """Whether it is `and 0` or `or -1`, which compilers use as a short move of a constant."""
    partial = RegisterExt.is_gpr16(op.op0_register) or op.op0_register in _HIGH_BYTES
    if name not in ("and", "or") or partial or op.op1_kind in (OpKind.REGISTER, OpKind.MEMORY):
        return False
    return op.immediate(1) == (0 if name == "and" else 2**64 - 1)


def _cells(register: Any) -> int:
    if RegisterExt.is_gpr(register):
        part = 2 if register in _HIGH_BYTES else 1 if RegisterExt.is_gpr8(register) else 3
        return part << 2 * _number(register)
    if RegisterExt.is_vector_register(register):
        return 1 << _VECTORS + _number(register)
    return 3 << _MASKS + 2 * _number(register) if RegisterExt.is_k(register) else 0


def _number(register: Any) -> int:
    return RegisterExt.number(RegisterExt.full_register(register)) if register else _NO_REGISTER


def _place(op: Instruction, memory: UsedMemory | None) -> bytes:
    if memory is None:
        return _PLACE.pack(0, _NO_REGISTER, _NO_REGISTER, 0, 0)
    relative = op.is_ip_rel_memory_operand and not memory.base
    base = _THIS_INSTRUCTION if relative else _number(memory.base)
    size = MemorySizeExt.size(op.memory_size if op.is_string_instruction else memory.memory_size)
    return _PLACE.pack(
        _signed(memory.displacement), base, _number(memory.index), memory.scale, size
    )


def _signed(value: int) -> int:
    return (value + 2**31) % 2**32 - 2**31
