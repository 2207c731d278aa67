import ctypes
import platform
import shutil
import subprocess
import sys
from random import Random

import pytest

from fieldsmith.generator.choices import Decisions, Site
from fieldsmith.generator.errors import InputError
from fieldsmith.generator.fields.binary.field import BinaryField
from fieldsmith.generator.fields.layout import Layout
from fieldsmith.generator.ir.builder import Builder
from fieldsmith.generator.ir.interpret import Interpreter
from fieldsmith.generator.ir.nodes import BLOCK, Buffer
from fieldsmith.generator.library.backend import Backend
from fieldsmith.generator.library.variant import Variant
from fieldsmith.generator.passes import finish, wiping
from fieldsmith.generator.printers.assembly import encoding
from fieldsmith.generator.printers.assembly.inline import ARITHMETIC, assembly_body
from fieldsmith.generator.printers.assembly.kernel import can_lower, lower
from fieldsmith.generator.printers.assembly.selection import MNEMONICS
from fieldsmith.generator.printers.c import Emitter
from fieldsmith.generator.spec import read_spec
from fieldsmith.generator.targets import TARGETS
from fieldsmith.harness.system.host import cpu_flags

TARGET = TARGETS["peachpy"]
PRELUDE = "#include <stdint.h>\n#include <emmintrin.h>\n#define ALIGNED\n"


@pytest.fixture
def agree(tmp_path):
    """Runs the functions' machine code beside the interpreter, with each way to alias."""
    if platform.machine() != "x86_64" or not {"avx", "pclmulqdq"} <= cpu_flags():
        pytest.skip("this CPU lacks AVX or PCLMULQDQ")
    if not shutil.which("cc"):
        pytest.skip("no C compiler")
    try:
        encoding.peachpy()
    except InputError as error:
        pytest.skip(str(error))

    def check(functions):
        emitter, random = Emitter(TARGET, "t"), Random(0)
        assert all(map(can_lower, functions))
        texts = (
            "\n".join([emitter.prototype(f), "{", *assembly_body(f), "}\n"]) for f in functions
        )
        (tmp_path / "t.c").write_text(PRELUDE + "".join(texts))
        subprocess.run(["cc", "-O1", "-shared", "-fPIC", "t.c", "-ot.so"], cwd=tmp_path, check=True)
        library = ctypes.CDLL(str(tmp_path / "t.so"))
        for function in functions:
            assert 16 * lower(function).slots < wiping.depth(function, 2)
            sizes = [p.size for p in function.params if isinstance(p, Buffer)]
            for alias in range(len(sizes)):
                # A guard word on each side also leaves the operands 8 bytes off alignment.
                guarded = [[random.getrandbits(64) for _ in range(size + 2)] for size in sizes]
                arrays = [(ctypes.c_uint64 * len(words))(*words) for words in guarded]
                lists = [words[1:-1] for words in guarded]
                arrays[0], lists[0] = arrays[alias], lists[alias]
                trips = [3 * alias] * (len(function.params) - len(sizes))
                Interpreter().run(function, *lists, *trips)
                pointers = (ctypes.byref(array, 8) for array in arrays)
                library[emitter.symbol(function)](*pointers, *map(ctypes.c_uint64, trips))
                assert list(arrays[0]) == [guarded[alias][0], *lists[0], guarded[alias][-1]]

    return check


def random_program(seed):
    random, b = Random(seed), Builder(f"random{seed}")
    layout, size = Layout.narrow(TARGET), random.choice([1, 2, 7, 24, 41])
    r, x, y = b.output("r", size), b.input("a", size), b.input("b", size)

    def grown(limbs, count):
        constants = [(0, 0), *((random.getrandbits(64), random.getrandbits(64)) for _ in "ab")]
        values = [*limbs, *(b.const(words, BLOCK) for words in constants)]
        for _ in range(random.choice([0, 30, 300])):
            op = random.choice([*MNEMONICS, *["xor"] * 8])
            attrs = {
                "clmul": [0, 1, 16, 17],
                "shl": range(64),
                "shr": range(64),
                "align": range(16),
            }
            others = random.choices(values, k=op not in ("shl", "shr"))
            attr = random.choice(attrs.get(op, [None]))
            values.append(random.choice(values).apply(op, *others, attr=attr))
        results = random.choices(values, k=count)
        for value in values[len(limbs) + len(constants) :]:  # so that none is dead
            results[random.randrange(count)] ^= value
        return results

    limbs = layout.load(b, x, size) + layout.load(b, y, size)
    if seed % 2:
        variables = [b.variable("limb", limb) for limb in grown(limbs, len(limbs))]
        with b.loop(b.argument("n", secret=False)):
            updated = grown([variable.get() for variable in variables], len(variables))
            for variable, limb in zip(variables, updated, strict=True):
                variable.set(limb)
        limbs = [variable.get() for variable in variables]
    layout.store(b, r, size, grown(limbs, (size + 1) // 2))
    return finish(b)


@pytest.mark.parametrize("count", [6, pytest.param(100, marks=pytest.mark.sweep)])
def test_random_programs(agree, count):
    functions = [random_program(seed) for seed in range(count)]
    assert max(lower(function).slots for function in functions) > 32
    agree(functions)


@pytest.mark.parametrize("layout", [Layout.narrow, Layout.wide])
def test_the_largest_field(agree, layout):
    site = Site(read_spec("z^1223 + z^255 + 1"), TARGET)
    choices = {"multiply": "karatsuba", "reduce": "shifts", "square": "shuffle"}
    field = BinaryField(Decisions(site, choices), layout(TARGET), Layout.wide(TARGET))
    agree([field.add, field.mul, field.sqr, field.sqr_times, field.sqrt])


def test_all_arithmetic_is_assembly():
    backend = Backend(Decisions(Site(read_spec("B-163"), TARGET), {}), "p")
    names = {f"gf_{name}{tag}" for name in ARITHMETIC for tag in ("", "_x2")}
    kernels = {f for f in backend.functions if f.name in names or f.name.startswith("gf_times")}
    assert len(kernels) >= 8 and kernels <= backend.emitter.kernels


def test_it_is_no_default():
    assert "peachpy" not in Variant.of(read_spec("aes")).target_names
    chosen = Variant.of(read_spec("aes"), ["pclmul", "peachpy"])
    assert chosen.target_names == ("peachpy", "pclmul")


@pytest.mark.parametrize("cause", ["not installed", "too old"])
def test_without_peachpy(monkeypatch, tmp_path, cause):
    if cause == "too old":
        (tmp_path / "peachpy").mkdir()
        (tmp_path / "peachpy/__init__.py").write_text("print 'Python 2'\n")
    monkeypatch.setattr(encoding, "SYSTEM_PACKAGES", str(tmp_path / "absent"))
    monkeypatch.setattr(sys, "path", [str(tmp_path)])
    with pytest.raises(InputError, match=f"{cause}.*apt install python3-peachpy"):
        encoding.peachpy.__wrapped__()
