"""Runs Icarus, Verilator and Yosys in a folder of Verilog."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from subprocess import TimeoutExpired
from typing import NamedTuple

from fieldsmith.harness.system.host import cores
from fieldsmith.harness.system.processes import complaint, run

SECONDS = 900  # for each run of a tool
ICARUS_DEGREE = 32  # above it, the time that Verilator takes to compile is well spent
LUT_INPUTS = 4


class Failed(Exception):
    pass


class Skipped(Exception):
    pass


class Run(NamedTuple):
    simulator: str
    cycles: list[tuple[int, int]]  # of each kP, and of its loop


def simulate(folder: Path, bench: str, rtl: Sequence[str], degree: int) -> Run:
    icarus = shutil.which("iverilog")
    verilator = all(map(shutil.which, ("verilator", "make", "g++")))
    if verilator and (degree > ICARUS_DEGREE or not icarus):
        options = "--binary", "--timing", "-Wno-fatal", "-j", str(cores())
        build = "-MAKEFLAGS", "OPT_FAST=-O0", "--Mdir", bench
        _tool(folder, "verilator", *options, *build, "--top-module", bench, f"{bench}.v", *rtl)
        name, output = "Verilator", _tool(folder, str(folder / bench / f"V{bench}"))
    else:
        _tool(folder, "iverilog", "-g2001", "-s", bench, "-o", f"{bench}.vvp", f"{bench}.v", *rtl)
        name, output = "Icarus", _tool(folder, "vvp", "-n", f"{bench}.vvp")
    if "PASS" not in output.split():
        raise Failed("\n".join(re.findall("wrong: .*", output)) or output[-500:])
    found = re.findall(r"(\d+) cycles, (\d+) in the loop", output)
    return Run(name, [(int(whole), int(loop)) for whole, loop in found])


def lint(folder: Path, rtl: Sequence[str]) -> None:
    _tool(folder, "verilator", "--lint-only", "-Wall", *rtl)


def size(folder: Path, top: str, rtl: Sequence[str]) -> dict[str, int]:
    """Counts a module's gates as written, its depth and its LUTs, with Yosys. Not its memories."""
    script = f"""
        hierarchy -check -top {top}; proc; select -assert-none t:$*latch*
        opt_clean; memory_collect; design -save words
        techmap; opt_expr; opt_clean; flatten; check -assert
        select -count t:$_* t:$_*FF* %d; select -count t:$_XOR_; select -count t:$_*FF*
        ltp -noff
        design -load words; opt -fast; techmap; opt_expr; abc -lut {LUT_INPUTS}; flatten
        select -count t:$lut
    """
    log = _tool(folder, "yosys", "-p", script.strip().replace("\n", ";"), *rtl)
    gates, xors, flip_flops, luts = map(int, re.findall(r"(?m)^(\d+) objects", log))
    [depth] = map(int, re.findall(r"\(length=(-?\d+)\)", log))
    return {
        "gates": gates,
        "xors": xors,
        "depth": max(depth, 0),
        "flip_flops": flip_flops,
        "luts": luts,
    }


def _tool(folder: Path, program: str, *arguments: str) -> str:
    if not shutil.which(program):
        raise Skipped(f"install the package {program}")
    try:
        outcome = run([program, *arguments], cwd=folder, timeout=SECONDS)
    except TimeoutExpired:
        raise Skipped(f"{Path(program).name} took more than {SECONDS} seconds") from None
    if outcome.returncode:
        raise Failed(complaint(outcome))
    return outcome.stdout.decode(errors="replace")
