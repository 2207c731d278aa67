"""The cost model, against its own rules and against llvm-mca."""

import re
import shutil
import subprocess
from collections import Counter
from functools import cache

import pytest

from fieldsmith.generator.ir.builder import Builder
from fieldsmith.generator.ir.nodes import Shape
from fieldsmith.generator.ir.operations import OPERATIONS
from fieldsmith.generator.library.files import Library
from fieldsmith.generator.library.variant import Variant
from fieldsmith.generator.spec import read_spec
from fieldsmith.generator.targets import TARGETS
from fieldsmith.generator.targets.cpu import Cpu, cpus, work_of
from fieldsmith.harness.toolchain.compiler import newest

MCA = "llvm-mca-19"  # each version models the CPUs a little differently
KERNELS = r"g[fr]_(mul|sqr)_x\d"


def test_the_busiest_set_of_ports_sets_the_time():
    vectors = {"logic": {"012": 1}, "shift": {"01": 1}, "clmul": {"2": 2}, "shl": {"0": 1}}
    cpu = Cpu(
        "toy", [], 4, {"64": {"logic": {"vwxyz": 1}}, "128": vectors, "512": {"shr": {"1": 4}}}
    )

    def cycles(bits, **counts):
        return cpu.cycles(Counter({(op, bits): n for op, n in counts.items()}))

    assert cycles(128, xor=6) == 2
    assert cycles(128, xor=1, shr=8) == 4
    assert cycles(128, xor=4, shr=8, clmul=3) == 6
    assert cycles(128, xor=7, shr=8, clmul=3) == 7
    assert cycles(256, shl=3) == 3
    assert (cycles(256, shr=2), cycles(512, shr=2), cycles(512, xor=3)) == (1, 8, 1)
    assert cycles(64, xor=20) == 5


def test_the_longest_chain_sets_the_latency():
    b, cpu = Builder("chains"), Cpu("toy", [], 4, {}, waits={"clmul": 5, "shl": 2})
    x, y = (b.load(b.input(name, 2), Shape(2)) for name in "xy")
    shifted = x << 1 ^ y
    assert cpu.latency(b.function.body) == 3
    product = x.apply("clmul", y, attr=0)
    assert cpu.latency(b.function.body) == 5
    product ^ shifted
    assert cpu.latency(b.function.body) == 6


def test_a_run_follows_constants_into_calls():
    inner = Builder("run")
    p, n = inner.output("p", 1), inner.argument("n", secret=False)
    with inner.loop(n + 1):
        inner.store(p, inner.load(p) << 1)
    with inner.when(n.equals(3)):
        inner.store(p, inner.load(p) >> 1)
    b = Builder("caller")
    p, n = b.output("p", 1), b.argument("n", secret=False)
    for count in (3, 10, n):
        b.call(inner.function, p, count)

    def shifts(known):
        work = work_of(b.function.body, known)
        return work["shl", 64], work["shr", 64]

    assert shifts(None) == (3, 3)
    assert shifts({}) == (4 + 11 + 1, 2)
    assert shifts({n: (5,)}) == (4 + 11 + 6, 1)


@pytest.mark.parametrize("target", TARGETS.values(), ids=TARGETS)
def test_each_cpu_prices_all_that_its_target_spells(target):
    assert target.cpus
    for shape, spellings in target.spell.items():
        for op in (op for op in spellings if op in OPERATIONS and OPERATIONS[op].kind):
            work = Counter({(op, 64 * Shape(*shape).words): 1})
            assert all(cpu.cycles(work) > 0 for cpu in target.cpus)


@cache
def compiled_kernels(target):
    """The wide products and the ring's square of K-283, with its instructions."""
    library = Library(Variant.of(read_spec("K-283"), [target], {"ring": "on"}, "k"))
    backend, files = library.backends[target], library.files
    kernels = [f for f in backend.functions if re.fullmatch(KERNELS, f.name)]
    head = files[f"k_{target}.c"].split("/* The functions that other files call. */")[0]
    head = re.sub(r'#include "(.*)"', lambda found: files[found[1]], head)
    text = head + "\n".join(backend.emitter.definition(f, True) for f in kernels) + "\n#endif\n"
    command = [newest("clang"), f"--target={backend.target.machine}-linux-gnu", "-ffreestanding"]
    listing = run([*command, "-O2", "-w", "-S", "-xc", "-", "-o", "-"], text)
    bodies = (re.search(rf"(?ms)^{f.name}:(.*?)\tret", listing)[1] for f in kernels)
    return [(f, re.findall(r"\n\t[a-z].*", body)) for f, body in zip(kernels, bodies, strict=True)]


def run(command, text):
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize("key", [key for key, cpu in cpus().items() if cpu.llvm])
def test_llvm_mca_agrees(key):
    """It also counts spills and waiting, so it gives the longer time."""
    if not (shutil.which(MCA) and newest("clang")):
        pytest.skip(f"{MCA} is not installed")
    target = TARGETS[(cpu := cpus()[key]).picks[0]]
    command = [MCA, f"-mtriple={target.machine}", f"-mcpu={cpu.llvm}", "-mattr=+aes"]
    kernels = compiled_kernels(target.name)
    assert len(kernels) == 3
    for function, lines in kernels:
        report = run([*command, "-iterations=50"], "".join(lines))
        theirs = int(re.search(r"Total Cycles: +(\d+)", report)[1]) / 50
        assert 0.6 < cpu.cycles(work_of(function.body)) / theirs < 1.25, function.name
