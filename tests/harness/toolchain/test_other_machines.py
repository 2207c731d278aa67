"""The output under other compilers, systems, word sizes and byte orders."""

import shutil
import subprocess
from pathlib import Path

import pytest
from elftools.elf.elffile import ELFFile

from fieldsmith import generate
from fieldsmith.cli import main
from fieldsmith.generator.errors import InputError
from fieldsmith.generator.spec import read_spec
from fieldsmith.harness.cases.suites import suites_for
from fieldsmith.harness.cases.vector_file import read_vector_files
from fieldsmith.harness.evidence import validate
from fieldsmith.harness.oracle import group_of
from fieldsmith.harness.toolchain.compiler import native_toolchain, newest, working_toolchain

SWEEP = pytest.mark.sweep
CLANG = newest("clang")
STRICT = "-O2", "-Wall", "-Wextra", "-Werror"
ARM, POWERPC = "arm-linux-gnueabihf", "powerpc-linux-gnu"  # both 32-bit; the second big-endian
LARGER = "K-233", "K-283", "K-409", "K-571", "B-283"
pytestmark = pytest.mark.skipif(not CLANG, reason="Clang is not installed")


def cross(triple):
    try:
        return working_toolchain((CLANG, f"--target={triple}"))
    except InputError as error:
        pytest.skip(str(error)[:200])


def write(folder, files):
    for name, text in files.items():
        (folder / name).write_text(text)
    return sorted(name for name in files if name.endswith(".c"))


@pytest.mark.parametrize(
    ("triple", "name", "optimise"),
    [
        (POWERPC, "K-163", "speed"),
        pytest.param(ARM, "K-163", "speed", marks=SWEEP),
        pytest.param(ARM, "K-163", "size", marks=SWEEP),
        *(pytest.param(t, name, "speed", marks=SWEEP) for t in (ARM, POWERPC) for name in LARGER),
    ],
)
def test_portable32(triple, name, optimise, sources_of, assert_valid, vectors_folder):
    files = [path for path in vectors_folder.iterdir() if path.name.startswith(("K", "P", "Sig"))]
    suites = suites_for(read_spec(name), [read_vector_files([path])[0] for path in files])
    sources = sources_of(name, "portable32", optimise=optimise)
    passed = assert_valid(sources, suites, using=cross(triple))
    assert passed >= {"kernels on a basis", "ECDSA", "stack is wiped", *(f.name for f in files)}


def test_the_default_output_picks_portable32_on_a_32_bit_machine(koblitz, sources_of):
    sources = sources_of(koblitz("z^7 + z + 1", 1))
    suites = [suite for suite in suites_for(sources.variant.spec) if "point" in suite.name]
    checks = validate.validate(sources, suites, cross(ARM)).checks
    assert not [check for check in checks if check.status == "failed"]
    [dispatch] = [check for check in checks if check.name == "dispatch"]
    assert (dispatch.detail, dispatch.execution) == ("picks portable32", "emulated")
    ran = {check.target: check.means for check in checks if check.means}
    assert ran.pop("") == ran.pop("portable32") == "qemu"
    assert ran == dict.fromkeys(["avx512", "avx2", "pclmul", "pmull", "portable"], "interpreter")


def test_a_foreign_target_is_compiled_at_the_level_in_cc(toolchain):
    small = working_toolchain((*toolchain.command, "-Os"))
    if not (found := validate.cross_toolchain(small, "aarch64")):
        pytest.skip("there is no cross-compiler")
    assert [word for word in found.command_line if word.startswith("-O")] == ["-Os"]


def test_emulated_code_is_never_timed(monkeypatch):
    monkeypatch.setenv("CC", " ".join(cross(ARM).command))
    with pytest.raises(InputError, match="compiles for arm, and it is slow"):
        native_toolchain("it is slow")


def test_a_target_that_cannot_be_linked_is_compiled_and_interpreted(
    sources_of, toolchain, monkeypatch
):
    monkeypatch.setattr(validate, "cross_toolchain", lambda *_: None)
    foreign = "pclmul" if toolchain.machine == "aarch64" else "pmull"
    sources = sources_of("GHASH", foreign, "portable")
    checks = validate.validate(sources, suites_for(sources.variant.spec), toolchain).checks
    own = {c.name: c for c in checks if c.target == foreign and c.name != "formulas"}
    assert own["compiles"].status == "passed"
    assert (own["field operations"].status, own["field operations"].means) == (
        "passed",
        "interpreter",
    )
    assert {own[n].status for n in ("kernels on a basis", "self-test", "constant time")} == {
        "skipped"
    }


def test_a_foreign_target_alone_is_validated_and_leaves_no_library(toolchain, tmp_path, capsys):
    foreign = "pclmul" if toolchain.machine == "aarch64" else "pmull"
    assert main(["build", "AES", "--target", foreign, "-o", str(tmp_path)]) == 0
    assert "libraries: skipped" in capsys.readouterr().out
    assert (tmp_path / f"aes/aes_{foreign}.c").exists() and not list(tmp_path.glob("aes/lib*"))
    assert main(["bench", "AES", "--target", foreign]) == 2
    assert f"the compiler is for {toolchain.machine}" in capsys.readouterr().err


def test_a_foreign_target_gets_shorter_checks_only_beside_others(
    koblitz, sources_of, toolchain, monkeypatch
):
    foreign = "pclmul" if toolchain.machine == "aarch64" else "pmull"
    spec = koblitz("z^7 + z + 1", 1)

    def shortened(*targets):
        checks = validate.validate(sources_of(spec, *targets), suites, toolchain).checks
        if not any(c.target == foreign and c.means in ("qemu", "unicorn") for c in checks):
            pytest.skip("there is no cross-compiler")
        assert not [check for check in checks if check.status == "failed"]
        return {(c.target, c.name) for c in checks if "shortened" in c.detail}

    suites = [s for s in suites_for(read_spec(spec)) if s.name.startswith(("scalar", "field"))]
    assert not shortened(foreign, "portable")
    monkeypatch.setattr(validate, "LONGEST_EMULATED", 0)
    assert not shortened(foreign)
    assert shortened(foreign, "portable") == {
        (foreign, "kernels on a basis"),
        (foreign, "scalar multiplication"),
    }


@pytest.mark.parametrize(
    "triple",
    [
        "x86_64-w64-windows-gnu",
        "aarch64-pc-windows-msvc",
        "x86_64-apple-macos",
        "arm64-apple-macos",
    ],
)
@pytest.mark.parametrize("name", ["tiny", pytest.param("K-283", marks=SWEEP)])
def test_windows_and_macos(name, triple, koblitz, sources_of, tmp_path):
    sources = sources_of(koblitz("z^7 + z + 1", 1) if name == "tiny" else name)
    names = write(tmp_path, sources.files)
    command = [CLANG, f"--target={triple}", *STRICT, "-ffreestanding", "-c", *names]
    subprocess.run(command, cwd=tmp_path, check=True)
    own = f"{sources.variant.prefix}_{'avx2' if triple.startswith('x86') else 'pmull'}"
    assert f"{own}_gf_mul".encode() in (tmp_path / f"{own}.o").read_bytes()


@pytest.mark.parametrize("compiler", [CLANG, "tcc"])
def test_portable32_is_plain_c99(compiler, koblitz, sources_of, tmp_path):
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    files = sources_of(koblitz("z^7 + z + 1", 1), "portable32").files
    assert not any("__int128" in text for text in files.values())
    plain = "-std=c99", "-pedantic", "-DFIELDSMITH_SELFTEST_MAIN"
    subprocess.run([compiler, *STRICT, *plain, *write(tmp_path, files)], cwd=tmp_path, check=True)
    subprocess.run([tmp_path / "a.out"], check=True)


@pytest.mark.skipif(
    not (newest("ld.lld") and shutil.which("qemu-arm")), reason="needs LLD and QEMU"
)
def test_ecdh_fits_a_cortex_m4(tmp_path):
    names = write(tmp_path, generate("K-163", targets="portable32", choices={"optimise": "size"}))
    names = [name for name in names if "selftest" not in name]
    flags = "-mcpu=cortex-m4 -Os -ffreestanding -ffunction-sections -fdata-sections -nostdlib -I."
    link = "-fuse-ld=lld", "-Wl,--gc-sections", Path(__file__).with_name("cortex_m4.c")
    command = [CLANG, "--target=thumbv7em-none-eabi", *STRICT, *flags.split(), *link, *names]
    subprocess.run(command, cwd=tmp_path, check=True)
    output = subprocess.run(
        ["qemu-arm", tmp_path / "a.out"], capture_output=True, check=True
    ).stdout

    g = group_of(read_spec("K-163"))
    shared = g.mul_base(3 * (0x010203 << 144 | 4))
    assert output[:-2] == g.field.encode(shared[0]) * 2
    assert 500 < int.from_bytes(output[-2:], "little") <= 2048
    with (tmp_path / "a.out").open("rb") as file:
        loaded = (s for s in ELFFile(file).iter_sections() if s["sh_flags"] & 2)
        assert sum(section["sh_size"] for section in loaded) <= 12 * 1024
