"""The default output where there is no system: browsers and microcontrollers."""

import shlex
import shutil
import subprocess
from importlib.util import find_spec

import pytest

from fieldsmith.cli import main
from fieldsmith.generator.errors import InputError
from fieldsmith.harness.cases.calls import Suite
from fieldsmith.harness.evidence.validate import _driver, validate
from fieldsmith.harness.toolchain.compiled import Compiled
from fieldsmith.harness.toolchain.compiler import newest, working_toolchain

SWEEP = pytest.mark.sweep
CLANG = newest("clang")
WASM = f"{CLANG} --target=wasm32"
M0, M3 = (f"{CLANG} --target=thumbv{n}m-none-eabi" for n in (6, 7))
RV32IMC, RV32I = (f"{CLANG} --target=riscv32-unknown-elf -march=rv32{s}" for s in ("imc", "i"))
GCC_M0, GCC_M3 = (f"arm-none-eabi-gcc -mcpu=cortex-m{n}" for n in (0, 3))
FAMILIES = "sect113r1", "K-163", "BabyBear^4", "Goldilocks^2", "paper-16", "GF(2^41) normal"
LEVELS = "-O0", "-O1", "-O2", "-O3", "-Os", "-Oz"
pytestmark = pytest.mark.skipif(
    not (CLANG and newest("ld.lld") and find_spec("wasmtime")),
    reason="needs Clang, LLD and Wasmtime",
)


def words_of(command):
    if not shutil.which(program := command.split()[0]):
        pytest.skip(f"{program} is not installed")
    return tuple(shlex.split(command))


def compile_in(folder, sources, command, *flags):
    for name, text in sources.files.items():
        (folder / name).write_text(text)
    names = [name for name in sources.files if name.endswith(".c")]
    strict = "-Wall", "-Wextra", "-Werror"
    subprocess.run([*words_of(command), *strict, *flags, *names], cwd=folder, check=True)


def assert_links_alone(folder, sources, command):
    """With nothing dropped, and without even the compiler's own library."""
    entry = f"-Wl,-e,{sources.variant.prefix}_selftest"
    compile_in(folder, sources, command, "-nostdlib", entry, "-Wl,--no-gc-sections")


@pytest.fixture
def small(koblitz, sources_of):
    return sources_of(koblitz("z^11 + z^2 + 1", 1))


@pytest.mark.parametrize("command", [WASM, M0, RV32IMC])
def test_the_default_output_links_alone_and_passes_its_self_test(command, small, tmp_path):
    assert_links_alone(tmp_path, small, f"{command} -O2")
    compiled, suite = Compiled(small, working_toolchain(words_of(command))), Suite("build", "own")
    assert compiled.chosen == "portable32"
    suite.expect("selftest", returns=1)
    assert suite.run(_driver(compiled, compiled.objects_for("portable32"))).status == "passed"


@SWEEP
@pytest.mark.parametrize("command", [WASM, M0, RV32IMC, GCC_M0])
@pytest.mark.parametrize(("name", "level"), [*zip(FAMILIES, LEVELS, strict=True)])
def test_every_family_links_alone(name, level, command, sources_of, tmp_path):
    for each in {level, "-O2", "-Os"}:
        assert_links_alone(tmp_path, sources_of(name), f"{command} {each}")


@pytest.mark.parametrize(
    ("command", "spec"),
    [
        (WASM, "AES"),
        (RV32IMC, "z^19+z^5+z^2+z+1"),
        *(pytest.param(c, "tiny", marks=SWEEP) for c in (WASM, M0, M3, RV32I, GCC_M0, GCC_M3)),
        pytest.param(WASM, "K-163", marks=SWEEP),
    ],
)
def test_build_validates_it(command, spec, koblitz, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("CC", shlex.join(words_of(command)))
    spec = str(koblitz("z^7 + z + 1", 1)) if spec == "tiny" else spec
    assert main(["build", spec, "--target", "portable32", "-o", str(tmp_path)]) == 0
    assert ("Wasmtime" if command == WASM else "Unicorn") in capsys.readouterr().out
    assert [path.suffix for path in tmp_path.glob("*/lib*")] == [".a"]


def test_a_wrong_answer_is_caught(sources_of):
    suite = Suite("model", "planted")
    suite.expect("fe_sqr", b"\2", gives=b"\5")
    for command in WASM, M0:
        toolchain = working_toolchain(words_of(command))
        checks = validate(sources_of("AES", "portable32"), [suite], toolchain).checks
        [check] = [check for check in checks if check.name == "planted"]
        assert check.status == "failed" and "got: 04" in check.detail


@pytest.mark.parametrize("command", [M3, pytest.param(GCC_M3, marks=SWEEP)])
def test_a_cortex_m3_makes_no_long_product(command, small, tmp_path):
    compile_in(tmp_path, small, command, "-O2", "-S")
    code = (tmp_path / "tiny_portable32.s").read_text().split()
    assert {"mul", "muls"} & {*code} and not {"umull", "smull", "umlal", "smlal"} & {*code}


@pytest.mark.parametrize("command", [f"{CLANG} --target=avr", pytest.param("avr-gcc", marks=SWEEP)])
def test_it_compiles_for_avr(command, small, tmp_path):
    compile_in(tmp_path, small, command, "-mmcu=atmega2560", "-ffreestanding", "-Os", "-c")
    with pytest.raises(InputError, match="no emulator"):
        working_toolchain((*words_of(command), "-mmcu=atmega2560"))
