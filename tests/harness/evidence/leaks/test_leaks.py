"""The constant-time check passes on generated code, and fails on each kind of leak."""

import platform
import re
import shutil
from dataclasses import replace

import pytest

from fieldsmith.harness.evidence.leaks import tracer
from fieldsmith.harness.evidence.leaks.check import calls_for, check_leaks
from fieldsmith.harness.evidence.validate import validate
from fieldsmith.harness.toolchain.compiled import Compiled
from fieldsmith.harness.toolchain.compiler import find_toolchain

pytestmark = pytest.mark.skipif(
    (platform.system(), platform.machine()) != ("Linux", "x86_64"), reason="needs x86-64 Linux"
)
LARGER = [pytest.param(f"K-{m}", marks=pytest.mark.sweep) for m in (233, 283, 409, 571)]
X86 = "avx512", "avx2", "pclmul", "portable", "portable32"
BRANCH = 'if (%s) __asm__ volatile("nop");'
INDEX = "static const volatile char table[256]; (void)table[%s & 255];"


@pytest.mark.parametrize("level", [pytest.param("-O2", marks=pytest.mark.sweep), "-O3"])
@pytest.mark.parametrize("compiler", ["", pytest.param("gcc", marks=pytest.mark.sweep)])
@pytest.mark.parametrize("name", ["K-163", *LARGER])
def test_nist_curves(name, compiler, level, sources_of, monkeypatch):
    if compiler and not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    monkeypatch.setenv("CC", compiler)
    found = find_toolchain()
    flags = tuple(level if flag == "-O2" else flag for flag in found.flags)
    compiled = Compiled(sources_of(name, *X86), replace(found, flags=flags))
    checks = [check_leaks(compiled, target.name) for target in compiled.sources.variant.targets]
    excused = [c for c in checks if c.status == "skipped" and c.target not in compiled.supported]
    assert [c for c in checks if c.status != "passed"] == excused
    if excused:
        pytest.skip(f"the other targets passed, but {excused[0].detail}")


def test_every_function_with_secrets_is_traced(tiny):
    declared = set(
        re.findall(r"\b(tiny_(?:fe|point|ecd|public|private|scalar)\w+)\(", tiny.files["tiny.h"])
    )
    traced = {call.function for call in calls_for(tiny, "portable")}
    assert traced == {name for name in declared if not name.endswith("_vartime")}


def planted(sources, function, code, file="tiny.c"):
    pattern = rf"^\w[^\n;]* {function}\([^;{{]*\n\{{"
    text, count = re.subn(pattern, lambda m: m[0] + code, sources.files[file], flags=re.MULTILINE)
    assert count == 1
    return replace(sources, files={**sources.files, file: text})


@pytest.fixture
def plant(tiny, toolchain):
    return lambda *where: check_leaks(Compiled(planted(tiny, *where), toolchain), "portable")


@pytest.mark.parametrize(("leak", "instruction"), [(BRANCH, r"j\w+ "), (INDEX, r"mov.*\[")])
@pytest.mark.parametrize("target", ["avx512", "portable"])
def test_a_leak_deep_in_each_target(target, leak, instruction, koblitz, sources_of, toolchain):
    sources = sources_of(koblitz("z^11 + z^2 + 1", 1), target)
    inner = f"tiny_{target}_gf_to_bytes"
    sources = planted(sources, "gf_to_bytes", leak % "a[0]", f"tiny_{target}.c")
    [failure] = [c for c in validate(sources, [], toolchain).checks if c.status == "failed"]
    assert (failure.name, failure.target) == ("constant time", target)
    assert re.match(rf"tiny_fe_to_bytes\n.* {inner}\+\w+: {instruction}", failure.detail)


@pytest.mark.parametrize(
    ("function", "code"),
    [
        ("point_mul", BRANCH % "k[1] == 0x5a && k[0] == 0x3c"),
        ("point_mul", INDEX % "p->w[1]"),
        ("point_mul_base", INDEX % "k[0]"),
        ("point_mul_batch", BRANCH % "n > 1 && ks[3] & 1"),
        ("ecdh", BRANCH % "d[0] & 1"),
        ("ecdsa_sign", INDEX % "(k ? k[0] : 0)"),
        ("ecdsa_sign", BRANCH % "!k && d[0]"),
        ("ecdsa_sign_with_nonce", INDEX % "k[0]"),
        ("fe_inv_batch", BRANCH % "n > 256 && !a[256].w[0]"),
        # These two may branch on the identity and the form, and on nothing else.
        ("point_to_bytes", BRANCH % "p->w[0] & 1"),
        ("point_to_bytes", INDEX % "p->w[3]"),
        ("point_from_bytes", BRANCH % "len && in[0] & 1"),
        ("point_from_bytes", BRANCH % "len && in[0] == 7"),
        ("point_from_bytes", INDEX % "(len ? in[0] : 0)"),
        ("point_from_bytes", BRANCH % "len && in[1]"),
    ],
)
def test_a_leak_of_each_input(function, code, plant):
    check = plant(f"tiny_{function}", code)
    assert (check.status, check.detail.split()[0]) == ("failed", f"tiny_{function}")


def test_only_the_nonce_loop_may_disclose_a_bit(plant):
    code = "key_disclose(d[0]) > 1 ? __builtin_trap() : (void)0;"
    check = plant("key_sign_with_nonce", code, "tiny_portable.c")
    assert (check.status, check.detail.split()[0]) == ("failed", "tiny_ecdsa_sign_with_nonce")


def test_a_leak_after_a_rejected_nonce(plant):
    check = plant("nonce_reject", BRANCH % "state[0] & 1", "tiny_portable.c")
    assert (check.status, check.detail.split()[0]) == ("failed", "tiny_ecdsa_sign")


def test_the_one_branch_must_show_in_the_result(plant):
    check = plant("tiny_point_to_bytes", BRANCH % "p->w[0] & 1" + "if (out) return 5;")
    assert (check.status, check.detail.count("steers")) == ("failed", 1)


SECRET_MASK = "vmovdqu64 (%0), %%zmm1; vptestmq %%zmm1, %%zmm1, %%k1;"
RUBBISH_ABOVE = "mov (%0), %%rax; mov $5, %%al; kmovd %%eax, %%k1;"
MASKED_LOAD = "vmovdqu64 (%0), %%zmm1%{%%k1%}"
RUBBISH_SAVED = "mov (%0), %%rax; mov $0, %%al; push %%rax; pop %%rdx;"
BRANCH_ON_RAX = "test %%rax, %%rax; jz 1f; nop; 1:"


@pytest.mark.parametrize(
    ("assembly", "culprit"),
    [
        (SECRET_MASK + "vmovdqu64 (%0), %%zmm2%{%%k1%}%{z%}", "vmovdqu64"),
        (SECRET_MASK + "vmovdqu64 %%zmm2, (%0)%{%%k1%}", "vmovdqu64"),
        (SECRET_MASK + "vpermq (%0), %%zmm1, %%zmm2%{%%k1%}%{z%}", None),
        (RUBBISH_ABOVE + "vmovdqu64 (%0), %%zmm2%{%%k1%}%{z%}", None),
        (RUBBISH_ABOVE + "vmovdqu32 (%0), %%zmm2%{%%k1%}%{z%}", "vmovdqu32"),
        (SECRET_MASK + "kortestb %%k1, %%k1; jz 1f; nop; 1:", "je"),
        ("vmovdqu (%0), %%ymm1; vpmaskmovq (%0), %%ymm1, %%ymm2", "vpmaskmovq"),
        (
            "vmovdqu (%0), %%ymm1; vpxor %%ymm2, %%ymm2, %%ymm2;"
            "vpgatherqq %%ymm2, (%0,%%ymm1), %%ymm3",
            "vpgatherqq",
        ),
        (
            "vpxor %%xmm1, %%xmm1, %%xmm1; vgf2p8affineqb $0, (%0), %%zmm1, %%zmm1;"
            "vzeroupper; vmovq %%xmm1, %%rax;" + BRANCH_ON_RAX,
            "je",
        ),
        ("kmovw (%0), %%k0; kxnorw %%k0, %%k0, %%k1;" + MASKED_LOAD, None),
        ("kmovw (%0), %%k0; kxnorw %%k0, %%k2, %%k1;" + MASKED_LOAD, "vmovdqu64"),
        ("mov (%0), %%rax; mov $1, %%al; kmovd %%eax, %%k0; knotb %%k0, %%k1;" + MASKED_LOAD, None),
        ("kmovw (%0), %%k0; knotb %%k0, %%k1;" + MASKED_LOAD, "vmovdqu64"),
        ("movq (%0), %%xmm1; pcmpeqd %%xmm1, %%xmm1; movq %%xmm1, %%rax;" + BRANCH_ON_RAX, None),
        ("movq (%0), %%xmm1; pcmpeqd %%xmm2, %%xmm1; movq %%xmm1, %%rax;" + BRANCH_ON_RAX, "je"),
        ("mov $9, %%eax; xor %%edx, %%edx; divq (%0)", "div"),
        ("andq $0, (%0); mov (%0), %%rax;" + BRANCH_ON_RAX, None),
        ("andl $0, (%0); mov (%0), %%rax;" + BRANCH_ON_RAX, "je"),
        ("andq $1, (%0); mov (%0), %%rax;" + BRANCH_ON_RAX, "je"),
        ("mov (%0), %%rax; or $-1, %%rax;" + BRANCH_ON_RAX, None),
        ("mov (%0), %%rax; or $-2, %%rax;" + BRANCH_ON_RAX, "je"),
        ("mov (%0), %%rax; prefetcht0 (%%rax)", "prefetcht0"),
        ("mov (%0), %%rax; bt %%rax, (%0)", "bt"),
        ("mov (%0), %%rax; jmp *%%rax", "jmp"),
        ("mov (%0), %%rax; mov $0, %%al;" + BRANCH_ON_RAX, "je"),
        ("mov (%0), %%rax; mov $0, %%al; mov %%eax, %%edx; test %%dl, %%dl; jz 1f; 1:", None),
        ("mov (%0), %%rax; mov $0, %%al; and $0xfe, %%eax;" + BRANCH_ON_RAX, None),
        ("mov (%0), %%rax; mov $0, %%al; and $0x1fe, %%eax;" + BRANCH_ON_RAX, "je"),
        ("mov (%0), %%rax; mov $0, %%al; and $-2, %%rax;" + BRANCH_ON_RAX, "je"),
        ("mov (%0), %%rax; and $0xfe, %%eax;" + BRANCH_ON_RAX, "je"),
        ("mov (%0), %%rax; xor %%eax, %%eax;" + BRANCH_ON_RAX, None),
        ("xor %%eax, %%eax; cmpq $5, (%0); cmovb %%rsp, %%rax;" + BRANCH_ON_RAX, "je"),
        ("cmpq $5, (%0); sbb %%eax, %%eax;" + BRANCH_ON_RAX, "je"),
        ("xor %%eax, %%eax; cmpq $5, (%0); inc %%eax; jc 1f; nop; 1:", "jb"),
        ("pushq (%0); pop %%rax;" + BRANCH_ON_RAX, "je"),
        (RUBBISH_SAVED + "test %%dl, %%dl; jz 1f; 1:", None),
        (RUBBISH_SAVED + "test %%edx, %%edx; jz 1f; nop; 1:", "je"),
        ("pushq (%0); pop %%rdx; test %%dl, %%dl; jz 1f; nop; 1:", "je"),
        (
            "movq $0, 64(%0); mov %0, %%rsi; lea 64(%0), %%rdi; mov $8, %%ecx; rep movsb;"
            "mov 64(%0), %%rax;" + BRANCH_ON_RAX,
            "je",
        ),
        ("movzbl (%0), %%ecx; mov %0, %%rdi; rep stosb", "rep stosb"),
    ],
)
def test_how_secrets_travel(assembly, culprit, plant):
    clobbers = '"rax", "rcx", "rdx", "rsi", "rdi", "memory"'
    check = plant("tiny_fe_sqr", f'__asm__ volatile("{assembly}" :: "b"(a) : {clobbers});')
    assert check.status == ("failed" if culprit else "passed"), check.detail
    assert not culprit or f": {culprit}" in check.detail


@pytest.mark.parametrize(
    "code",
    [
        "getpid();",
        '__asm__ volatile("movq (%0), %%mm0; emms" :: "r"(a));',
        '__asm__ volatile("fxsave (%0)" :: "r"(r));',  # a static C library has such instructions
        # An instruction that CPUs have lacked since AMD dropped TBM.
        f'__asm__ volatile("xor %%eax, %%eax; blcfill %%eax, %%eax; {BRANCH_ON_RAX}" ::: "rax");',
    ],
)
def test_code_that_cannot_be_followed_does_not_pass(code, plant):
    check = plant("tiny_fe_sqr", "extern int getpid(void);" + code)
    assert check.status == "skipped"
    assert "cannot follow tiny_fe_sqr" in check.detail


def test_a_blind_tracer_fails(tiny, toolchain, monkeypatch):
    def blind(code):
        records = bytearray(describe(code))
        for at in range(32, len(records), 96):  # what each instruction exposes
            records[at : at + 16] = bytes(16)
        return bytes(records)

    describe = tracer.describe
    monkeypatch.setattr(tracer, "describe", blind)
    monkeypatch.setattr("fieldsmith.harness.evidence.leaks.check.calls_for", lambda *_: [])
    check = check_leaks(Compiled(tiny, toolchain), "portable")
    assert (check.status, check.detail) == (
        "failed",
        "the tracer missed planted_branch and planted_index",
    )
