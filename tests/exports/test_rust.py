import json
import os
import platform
import re
import shutil
import subprocess
import tomllib
from base64 import b64decode
from pathlib import Path

import pytest
from asn1crypto.keys import PrivateKeyInfo
from packaging.version import Version

from fieldsmith.generator.errors import InputError
from fieldsmith.generator.exports import kind_named
from fieldsmith.generator.library.variant import Variant
from fieldsmith.generator.spec import read_spec
from fieldsmith.generator.targets import TARGETS
from fieldsmith.generator.targets.rust import has_rust, in_rust

CALLER, HOST = (Path(__file__).with_name(f"rust_{name}.rs") for name in ("caller", "host"))
KERNELS = (
    "fold: r[i] = a[i] + beta * (b[i] - a[i])",
    "weigh: r = sum(a[i] * base(w[i]))",
    "type: in[i] += base(s) * x[i]^2 - 1",
)
KNOWN_ANSWER = """
#[test]
fn rfc6979_{p}_{hash}_{message}() {{
    use {crate}::{p}::{{PrivateKey, Signature}};
    let key = PrivateKey::from_bytes(&{d}).unwrap();
    let (der, signature) = ({der}, key.sign::<{type}>(b"{message}").unwrap());
    assert_eq!((signature.to_der(), Signature::from_der(&der)), (der.to_vec(), Ok(signature)));
    key.public_key().verify::<{type}>(&signature, b"{message}").unwrap();
}}
"""


@pytest.fixture(scope="module")
def cargo(tmp_path_factory):
    if not shutil.which("cargo"):
        pytest.skip("needs cargo")
    version = subprocess.run(["cargo", "-V"], capture_output=True, text=True).stdout
    if (release := [int(part) for part in re.findall(r"\d+", version)[:2]]) < [1, 85]:
        pytest.skip("needs Rust 1.85")
    target = str(tmp_path_factory.mktemp("target"))
    settings = {"CARGO_TARGET_DIR": target, "CARGO_PROFILE_DEV_DEBUG": "0"}
    environment = os.environ | settings | {"CARGO_INCREMENTAL": "0", "CARGO_BUILD_JOBS": "1"}

    def run(project, line, **more):
        verb, *rest = line.split()
        builds = verb not in ("add", "generate-lockfile", "update")
        older = ["--no-default-features"] if release < [1, 89] and builds else []
        command, settings = ["cargo", verb, *older, *rest], environment | more
        done = subprocess.run(command, cwd=project, env=settings, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        assert "warning" not in done.stderr, done.stderr
        return done.stdout

    return run


def known_answers(project, folder, names, hashes):
    """Rust tests of the RFC 6979 signatures of some curves."""
    text = (folder / "evppkey_ecdsa_rfc6979.txt").read_text()
    crate = re.search('name = "(.*)"', (project / "Cargo.toml").read_text())[1]
    tests = []
    for name in names:
        spec = read_spec(name)
        pem = re.search(rf"PrivateKey={name}_PRIV\n.*\n([^-]*)", text)[1]
        d = PrivateKeyInfo.load(b64decode(pem))["private_key"].parsed["private_key"].native
        own = {"crate": crate, "p": spec.name, "d": list(d.to_bytes(spec.curve.scalar_bytes))}
        case = rf'DigestSign = SHA({hashes})\nKey = {name}_PRIV\n.*\nInput = "(.*)"\nOutput = (\w+)'
        for bits, message, der in re.findall(case, text):
            hash = {"hash": f"sha{bits}", "type": f"sha{1 if bits == '1' else 2}::Sha{bits}"}
            signed = {"message": message, "der": list(bytes.fromhex(der))}
            tests.append(KNOWN_ANSWER.format(**own, **hash, **signed))
    return "".join(tests)


def passed(output, name):
    return len(re.findall(rf"(?m)^test {name}.* ok$", output))


@pytest.fixture
def project(exported, tmp_path):
    """K-163 in another layout, and the field of AES under a keyword."""
    (tmp_path / "type.toml").write_text('name = "type"\nfield.polynomial = "0x11b"')
    return exported("rust", ("K-163", "reflected"), tmp_path / "type.toml", kernels=KERNELS[:1])


def test_a_crate_of_a_curve_and_a_field(cargo, project, request, subtests):
    answers = ""
    with subtests.test("RFC 6979"):
        folder = request.getfixturevalue("vectors_folder")
        answers = known_answers(project, folder, ["K-163"], "224|256|384|512")
    (project / "tests/caller.rs").write_text(CALLER.read_text() + answers)
    output = cargo(project, "test")
    assert passed(output, "(field_of_aes|points|scalars|sources|keys|sign\\w+) ") == 7
    assert passed(output, "known_answers") == passed(output, "src/") == 2
    assert passed(output, "rfc6979") == (8 if answers else 0)
    assert passed(output, r"\S+hold_at_each_length") == 2


@pytest.mark.sweep
def test_the_oldest_dependencies_that_the_manifest_allows(cargo, project):
    path = project / "Cargo.toml"
    manifest = tomllib.loads(path.read_text())
    declared = {n: v for key, table in manifest.items() if "dep" in key for n, v in table.items()}
    floors = {
        name: ".".join([*(own if isinstance(own, str) else own["version"]).split("."), "0"][:3])
        for name, own in declared.items()
    }
    cargo(project, "generate-lockfile")
    for name, floor in floors.items():
        cargo(project, f"update {name} --precise {floor}")
    locked = tomllib.loads((project / "Cargo.lock").read_text())["package"]
    assert floors.items() <= {(each["name"], each["version"]) for each in locked}
    listing = "metadata --locked --format-version 1 --filter-platform x86_64-unknown-linux-gnu"
    packages = json.loads(cargo(project, listing))["packages"]
    oldest = Version(manifest["package"]["rust-version"])
    assert [p["name"] for p in packages if Version(p["rust_version"] or "1") > oldest] == []
    shutil.copy(CALLER, project / "tests/caller.rs")
    assert passed(cargo(project, "test --locked --test caller"), "") == 7


@pytest.fixture(scope="module")
def fields(exported):
    specs = ("GHASH", "reflected"), ("babybear4", "montgomery"), ("reed_solomon", "packed")
    project = exported("rust", *specs, targets=(), kernels=KERNELS)
    shutil.copy(HOST, project / "tests/host.rs")
    return project


def test_fields_alone_need_no_c_and_hold_on_each_target(cargo, fields):
    assert not [*fields.rglob("*.[ch]"), *fields.glob("build.rs")]
    assert "no_std" in (fields / "src/lib.rs").read_text()
    output = cargo(fields, "test --lib --test host -- --nocapture")
    assert passed(output, "host_") == 4
    flags = Path("/proc/cpuinfo").read_text().split() if Path("/proc/cpuinfo").exists() else []
    by_flag = {"sse4_1": "pclmul", "avx2": "avx2", "asimd": "pmull"}
    for target in ("portable", "portable32", *(t for f, t in by_flag.items() if f in flags)):
        assert f"babybear4 on {target}: passed" in output


CHAIN = """
use fieldsmith_polyval::polyval::FieldElement;

#[no_mangle]
#[inline(never)]
pub fn chain(a: &FieldElement, b: &FieldElement) -> FieldElement {
    (a * b + a).square() * b
}

fn main() {
    let one = std::hint::black_box(FieldElement::one());
    assert_eq!(chain(&one, &(one + one)), one + one);
}
"""


@pytest.mark.skipif(platform.machine() != "x86_64", reason="reads x86-64")
def test_a_product_inlines_in_another_crate(cargo, exported, tmp_path):
    project = exported("rust", ("polyval", "montgomery"))
    (project / "examples").mkdir()
    (project / "examples/chain.rs").write_text(CHAIN)
    line = f"rustc --release --example chain -- --emit asm={tmp_path}/chain.s -Ccodegen-units=1"
    cargo(project, line, RUSTFLAGS="-Ctarget-feature=+sse4.1,+pclmulqdq")
    body = re.search(r"(?s)\nchain:.*?\.cfi_endproc", (tmp_path / "chain.s").read_text())[0]
    assert "pclmul" in body and not re.search(r"\t(call|j)", body)


@pytest.mark.parametrize("name", [name for name in TARGETS if has_rust(name)])
def test_no_spelling_in_rust_is_still_c(name):
    for spellings in in_rust(TARGETS[name]).spell.values():
        for op, text in spellings.items():
            assert op == "const" or not re.search(r"\*\)|\((long|uint\d+_t)|BY_HALVES| as ", text)


def test_a_target_without_rust_keeps_its_c(exported):
    project = exported("rust", "AES", targets=("zbc", "portable"))
    assert (project / "build.rs").exists() and (project / "c/aes/aes_zbc.c").exists()


@pytest.mark.sweep
def test_other_fields_and_layouts_with_optimisation(cargo, exported):
    specs = [
        *("goldilocks2", "gf2_163_normal4", "sqrt283", ("mceliece13", "reflected")),
        *(("GF(2^16)", "packed"), ("GF(251)", "packed"), ("GF(2^61-1)[x]/(x^3-5)", "montgomery")),
    ]
    project = exported("rust", *specs, targets=(), kernels=KERNELS)
    assert passed(cargo(project, "test --lib --release"), r"\S+hold_at_each_length") == len(specs)


@pytest.mark.sweep
def test_clippy_finds_nothing(cargo, project, fields, exported):
    for crate in (project, fields, exported("rust", "wtls1", threads="on")):
        cargo(crate, "clippy --all-targets -- -D warnings")
        cargo(crate, "doc --no-deps")


@pytest.mark.sweep
@pytest.mark.parametrize("prefix", ["std", "core", "lib", "zeroize", "Error", "async"])
def test_a_field_alone_under_an_awkward_prefix(cargo, exported, prefix):
    assert passed(cargo(exported("rust", "AES", prefix=prefix), "test"), "known_answers") == 1


@pytest.mark.sweep
def test_rfc6979_with_short_scalars_and_long_signatures(cargo, exported, vectors_folder):
    names = ["K-233", "B-163", "K-571"]
    project = exported("rust", *names)
    cargo(project, "add --dev sha1@0.11")
    answers = known_answers(project, vectors_folder, names, r"\d+")
    (project / "tests/rfc6979.rs").write_text(answers)
    assert passed(cargo(project, "test"), "rfc6979") == 30


@pytest.mark.parametrize("prefix", ["self", "Self", "super", "crate", "shared"])
def test_a_prefix_that_cannot_name_a_module_is_refused(prefix):
    with pytest.raises(InputError, match="--prefix"):
        kind_named("rust").check([Variant.of(read_spec("AES"), prefix=prefix)])


ODD = """
use fieldsmith_paper32::paper32::FieldElement;

#[test]
fn odd_characteristic() {
    let one = FieldElement::one();
    let (two, three) = (one + one, one + one + one);
    assert!(two - three == -one && -one != one);
    assert_eq!((three.square().sqrt(), two.sqrt()), (Some(-three), None));
    assert_eq!(three.frobenius(), three);
}
"""


@pytest.mark.sweep
def test_a_curve_over_an_extension_field(cargo, exported):
    project = exported("rust", "paper32", targets=("portable",))
    (project / "tests/odd.rs").write_text(ODD)
    output = cargo(project, "test")
    assert passed(output, "(odd_characteristic|known_answers)") == passed(output, "src/") == 2


NORMAL_BASIS = """
use fieldsmith_gn::gn::FieldElement;

#[test]
fn one_is_all_ones() {
    assert_eq!(FieldElement::one().to_bytes(), [0x7f]);
    assert_eq!(FieldElement::one().to_polynomial_bytes(), [1]);
    assert_eq!(FieldElement::from_polynomial_bytes(&[1]), Ok(FieldElement::one()));
    assert!(FieldElement::from_polynomial_bytes(&[0x80]).is_err());
}
"""


@pytest.mark.sweep
def test_a_field_in_a_normal_basis(exported, cargo):
    project = exported("rust", "GF(2^7) normal", prefix="gn")
    (project / "tests" / "normal.rs").write_text(NORMAL_BASIS)
    assert "one_is_all_ones ... ok" in cargo(project, "test")
