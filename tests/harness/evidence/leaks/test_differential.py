"""The check of other machines' code passes on what we generate, and fails on each kind of leak."""

import re
import shutil
from dataclasses import replace

import pytest

from fieldsmith.harness.evidence.leaks import differential
from fieldsmith.harness.evidence.leaks.check import check_leaks
from fieldsmith.harness.evidence.leaks.emulator import Emulator
from fieldsmith.harness.evidence.leaks.experiments import experiments_for
from fieldsmith.harness.evidence.validate import validate
from fieldsmith.harness.oracle import group_of
from fieldsmith.harness.toolchain import programs
from fieldsmith.harness.toolchain.compiled import Compiled
from fieldsmith.harness.toolchain.compiler import FLAGS, Toolchain, newest

# Unicorn's machine, Clang's target, and GCC's command.
CPUS = {
    "cortex-m0": ("arm", "thumbv6m-none-eabi", "arm-none-eabi-gcc -mcpu=cortex-m0"),
    "cortex-m3": ("arm", "thumbv7m-none-eabi", "arm-none-eabi-gcc -mcpu=cortex-m3"),
    "cortex-m4": ("arm", "thumbv7em-none-eabi", "arm-none-eabi-gcc -mcpu=cortex-m4"),
    "cortex-a7": ("arm", "armv7a-none-eabi -mcpu=cortex-a7", "arm-none-eabi-gcc -mcpu=cortex-a7"),
    "rv32": (
        "riscv32",
        "riscv32 -march=rv32imac",
        "riscv64-unknown-elf-gcc -march=rv32imac -mabi=ilp32",
    ),
    "powerpc": ("ppc", "powerpc-linux-gnu", "powerpc-linux-gnu-gcc"),
    "aarch64": ("aarch64", "aarch64-linux-gnu", "aarch64-linux-gnu-gcc"),
    "rv64": (
        "riscv64",
        "riscv64 -march=rv64imac",
        "riscv64-unknown-elf-gcc -march=rv64imac -mabi=lp64",
    ),
}
PLACES = [(cpu, "portable32") for cpu in ("cortex-m4", "rv32", "powerpc")]
PLACES += [("aarch64", "pmull"), ("aarch64", "portable"), ("rv64", "zbc"), ("rv64", "portable")]
BINARY = 'field = {{polynomial = "{}"}}\ncurve = {{a = {}, b = {}}}'
ODD = 'field = {{characteristic = "{}", polynomial = "{}"}}\ncurve = {{a = -3, b = {}}}'
KOBLITZ = BINARY.format("z^11 + z^2 + 1", 1, 1)
FAMILIES = {
    "koblitz": (KOBLITZ, {}),
    "two words": (BINARY.format("z^67 + z^5 + z^2 + z + 1", 0, 1), {}),
    "general": (BINARY.format("z^11 + z^2 + 1", 1605, 1499), {}),
    "size": (KOBLITZ, {"optimise": "size"}),
    "normal": (KOBLITZ, {"representation": "normal"}),
    "odd": (ODD.format(13, "x^3 - 2", 5), {}),
    "prime": (ODD.format(2**61 - 1, "x", 7), {}),
    "goldilocks": (
        f'field = {{characteristic = "{2**64 - 2**32 + 1}", polynomial = "x^2 - 7"}}',
        {},
    ),
}
BRANCH = 'if (%s) __asm__ volatile("nop");'
INDEX = "static const volatile char table[256]; (void)table[%s & 255];"
DIVISION = "volatile uint%d_t divisor = 7, quotient = (uint%d_t)%s / divisor; (void)quotient;"


def toolchain_for(cpu, compiler="clang", level="-O2"):
    machine, target, gcc = CPUS[cpu]
    linker = "-fuse-ld=lld -Wno-unused-command-line-argument"
    if compiler == "clang" and not newest("ld.lld"):
        pytest.skip("LLD is not installed")
    command = (
        gcc if compiler == "gcc" else f"{newest('clang')} --target={target} {linker}"
    ).split()
    if not shutil.which(command[0]):
        pytest.skip(f"no {compiler} for {cpu} is installed")
    return Toolchain((*command, level), "", (*FLAGS, "-ffreestanding"), machine)


@pytest.fixture(scope="module")
def family(tmp_path_factory, sources_of):
    """Without the self-test, which needs the headers of a C library."""
    folder = tmp_path_factory.mktemp("specs")

    def make(name, *targets):
        text, choices = FAMILIES[name]
        (path := folder / f"{name}.toml").write_text(f'name = "tiny"\n{text}\n')
        sources = sources_of(path, *targets, **choices)
        return replace(
            sources, files={n: t for n, t in sources.files.items() if "selftest" not in n}
        )

    return make


@pytest.fixture
def plant(family, monkeypatch):
    """Puts code at the start of a public function, and checks that function alone."""

    def check(function, code, cpu="rv32"):
        sources, name = family("koblitz", "portable32"), f"tiny_{function}"
        start = re.compile(rf"^\w[^\n;]* {name}\([^;{{]*\n\{{", re.MULTILINE)
        text, count = start.subn(lambda found: found[0] + code, sources.files["tiny.c"])
        assert count == 1
        chosen = [e for e in experiments_for(sources, "portable32") if e.function == name]
        monkeypatch.setattr(differential, "experiments_for", lambda *_: chosen)
        sources = replace(sources, files={**sources.files, "tiny.c": text})
        return check_leaks(Compiled(sources, toolchain_for(cpu)), "portable32")

    return check


def assert_clean(sources, target, toolchain):
    check = check_leaks(Compiled(sources, toolchain), target)
    assert (check.status, check.execution) == ("passed", "traced"), check.detail


def assert_blames(check, place):
    assert check.status == "failed", check.detail
    assert re.search(rf"steers {place}\+0x\w+,", check.detail), check.detail


@pytest.mark.parametrize(
    ("name", "cpu", "target"),
    [
        *(("koblitz", *place) for place in PLACES[:4]),
        ("odd", "powerpc", "portable32"),
        ("goldilocks", "powerpc", "portable32"),
    ],
)
def test_a_sample_is_clean(name, cpu, target, family):
    assert_clean(family(name, target), target, toolchain_for(cpu))


def test_gcc_does_not_branch_on_the_parity_of_a_scalar(family):
    toolchain = toolchain_for("cortex-m4", "gcc", "-O0")
    assert_clean(family("general", "portable32"), "portable32", toolchain)


@pytest.mark.sweep
@pytest.mark.parametrize("level", ["-O0", "-O1", "-O2", "-O3", "-Os", "-Oz"])
@pytest.mark.parametrize("compiler", ["clang", "gcc"])
@pytest.mark.parametrize(("cpu", "target"), PLACES)
@pytest.mark.parametrize("name", FAMILIES)
def test_every_family_is_clean(name, cpu, target, compiler, level, family):
    assert_clean(family(name, target), target, toolchain_for(cpu, compiler, level))


@pytest.mark.parametrize(
    "name", [n if n == "koblitz" else pytest.param(n, marks=pytest.mark.sweep) for n in FAMILIES]
)
def test_a_cortex_m0_keeps_secrets_from_libgcc_s_product(name, family):
    assert_clean(family(name, "portable32"), "portable32", toolchain_for("cortex-m0", "gcc", "-Os"))


def test_build_checks_pmull(sources_of, koblitz, toolchain):
    checks = validate(sources_of(koblitz("z^11 + z^2 + 1", 1), "pmull"), [], toolchain).checks
    if not any(check.name == "dispatch" for check in checks):
        pytest.skip("no compiler here links for AArch64")
    [check] = [check for check in checks if check.name == "constant time"]
    assert (check.status, check.target) == ("passed", "pmull"), check.detail


@pytest.mark.parametrize("name", ["koblitz", "normal", "odd"])
def test_every_function_with_secrets_is_run_on_several(name, family):
    sources = family(name, "portable32")
    declared = re.findall(
        r"\b(tiny_(?:fe|point|ecd|public|private|scalar)\w+)\(", sources.files["tiny.h"]
    )
    experiments = list(experiments_for(sources, "portable32"))
    assert {e.function for e in experiments} == {n for n in declared if not n.endswith("_vartime")}
    assert min(len(e.runs) for e in experiments) >= 2


@pytest.mark.parametrize("cpu", ["cortex-m3", "cortex-m4", "powerpc"])
def test_hooked_code_still_computes(cpu, family):
    sources, toolchain = family("koblitz", "portable32"), toolchain_for(cpu)
    program = differential._link(Compiled(sources, toolchain), "portable32")
    emulator = Emulator(toolchain.machine, program, differential._recorder(None))
    g = group_of(sources.variant.spec)
    peer = g.encode(g.mul_base(5))
    emulator.call("tiny_ecdh", (b"", g.scalars(77), peer, len(peer)))
    assert emulator.output(g.field.size) == g.field.encode(g.mul_base(5 * 77)[0])
    order = g.curve.order
    r = g.x_number(g.mul_base(5)) % order
    emulator.call("tiny_ecdsa_sign_with_nonce", (b"", g.scalars(77), g.scalars(5), b"\11", 1))
    assert emulator.output(4) == g.scalars(r, (9 + 77 * r) * pow(5, -1, order) % order)


@pytest.mark.skipif(not shutil.which("clang-19"), reason="other versions may not branch")
@pytest.mark.parametrize("cpu", ["rv32", "powerpc"])
def test_a_borrow_with_no_barrier_becomes_a_branch(cpu, plant):
    code = """
        uint64_t borrow = 0;
        for (size_t i = 0; i < peer_len / 2; i++) {
            AS_WRITTEN;
            borrow = (uint64_t)((int64_t)((uint64_t)d[i] - peer[i] + borrow) >> 63);
        }
        secret[0] = (uint8_t)borrow;
        KEEP(secret);
    """
    assert_blames(plant("ecdh", code, cpu), "tiny_ecdh")


@pytest.mark.parametrize(
    ("function", "code"),
    [
        ("point_mul", BRANCH % "!k[0] && k[1] > 2"),  # a short scalar
        ("point_mul", INDEX % "p->w[1]"),
        ("point_mul_base", BRANCH % "k[0] == 255 && k[1] == 255"),
        ("point_mul_batch", BRANCH % "n > 1 && !ks[2] && !ks[3]"),
        ("point_add", BRANCH % "p->w[0] == q->w[0] && p->w[1] != q->w[1]"),  # P - P
        ("point_from_bytes", BRANCH % "in[0] == 7"),
        ("point_to_bytes", BRANCH % "p->w[0] & 1"),
        ("public_key", BRANCH % "!d[0] && d[1] == 1"),
        ("ecdh", BRANCH % "d[0] == 3 && d[1] == 223"),  # the order
        ("ecdsa_sign", BRANCH % "!d[0] && d[1] == 1"),
        ("ecdsa_sign", BRANCH % "k && !k[0] && !k[1]"),
        ("ecdsa_sign_with_nonce", BRANCH % "!k[0] && k[1] > 2"),
        ("fe_inv_batch", BRANCH % "n > 256 && !a[256].w[0]"),
    ],
)
def test_a_leak_that_only_an_edge_shows(function, code, plant):
    assert_blames(plant(function, code), f"tiny_{function}")


@pytest.mark.parametrize("cpu", ["cortex-m4", "cortex-a7", "rv32", "powerpc", "aarch64", "rv64"])
def test_a_division_of_a_secret(cpu, plant):
    assert_blames(plant("fe_sqr", DIVISION % (32, 32, "a->w[0]"), cpu), "tiny_fe_sqr")


def test_a_compiler_s_helper_is_traced_too(plant):
    check = plant("fe_sqr", DIVISION % (64, 64, "a->w[0]"), "powerpc")
    if check.status == "skipped" and "near __udivdi3" in check.detail:
        pytest.skip("libgcc for PowerPC is not installed")
    assert_blames(check, "__udiv\\w+")
    assert plant("fe_sqr", DIVISION % (64, 64, "99"), "powerpc").status == "passed"


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("extern int getpid(void); getpid();", "near getpid"),
        ('__asm__ volatile(".word 0");', "near tiny_fe_sqr"),
        pytest.param("while (a) AS_WRITTEN;", "too long", marks=pytest.mark.sweep),
    ],
)
def test_code_that_cannot_be_followed_does_not_pass(code, reason, plant):
    check = plant("fe_sqr", code)
    assert check.status == "skipped"
    assert reason in check.detail


def test_a_target_that_is_not_compiled_does_not_pass(family):
    sources = family("koblitz", "portable", "portable32")
    check = check_leaks(Compiled(sources, toolchain_for("rv32")), "portable")
    assert (check.status, check.detail) == ("skipped", "portable does not compile for riscv32")


def test_a_tracer_that_is_blind_to_addresses_fails(plant, monkeypatch):
    source = programs.source
    monkeypatch.setattr(programs, "source", lambda name: source(name).replace("~at", "0"))
    monkeypatch.setattr(differential, "_recorder", differential._recorder.__wrapped__)
    check = plant("fe_sqr", "")
    assert (check.status, check.detail) == ("failed", "the tracer missed planted_index")
