"""Curves that are no Koblitz curves: the named ones, and tiny ones for every scalar."""

import shutil
import subprocess
from functools import cache
from itertools import cycle

import pytest

from fieldsmith.generator.library.variant import Variant, options_for
from fieldsmith.generator.spec import named_specs, read_spec
from fieldsmith.generator.targets import DEFAULT_TARGETS
from fieldsmith.harness.build import build
from fieldsmith.harness.cases.vector_file import read_vector_files
from fieldsmith.harness.cases.vectors import vector_suite
from fieldsmith.harness.toolchain.sources import generate

SWEEP = pytest.mark.sweep
QUICK = {"c2pnb176v1": ["pclmul"], "sect163r2": ["avx2"]}
OPENSSL_NAMES = [
    names[0]
    for spec in named_specs()
    if spec.curve and not (spec.extension or spec.normal)
    if (names := [name for name in spec.aliases if name.startswith(("sect", "c2", "wap"))])
]
# The modulus, a and b, by degree and cofactor.
TINY = {
    (7, 2): (0x83, 77, 106),
    (7, 4): (0x83, 40, 97),
    (7, 6): (0x83, 117, 74),
    (6, 2): (0x43, 56, 54),
    (6, 12): (0x43, 26, 52),
    (5, 8): (0x25, 6, 20),
    (8, 4): (0x11B, 28, 113),
    (10, 2): (0x409, 906, 210),
    (11, 4): (0x805, 1605, 1499),
    (11, 16): (0x805, 1198, 1997),
}
# Between them, these take in each option of the choices that only such curves have.
SETTINGS = [
    ((7, 2), "avx512", "method=ladder-lanes vartime=halving"),
    ((11, 4), "avx512", "method=window"),
    ((11, 4), "pclmul", "method=ladder-lanes vartime=halving naf-window=3"),
    ((10, 2), "portable", "method=window vartime=two-sided split=30 threads=on"),
    ((8, 4), "portable", "method=window window=3 vartime=two-sided split=70"),
    ((7, 4), "portable", "method=ladder vartime=two-sided split=50 naf-window=2"),
    ((6, 2), "portable", "vartime=two-sided split=60 naf-window=8"),
    ((7, 2), "portable", "vartime=two-sided split=40 lazy=off"),
    ((11, 16), "pclmul", "method=window window=8 vartime=greedy"),
    ((7, 6), "portable", "vartime=ternary"),
    ((6, 12), "portable", "vartime=mbnaf bases=2-3-5"),
    ((5, 8), "portable", "vartime=tree bases=2-3"),
    ((11, 4), "portable", "vartime=tree bases=2-3-5"),
    ((11, 16), "portable", "vartime=naf"),
    ((8, 4), "portable", "vartime=regular"),
    ((6, 12), "avx2", "optimise=size"),
    ((7, 6), "portable32", "optimise=size"),
    ((11, 4), "portable32", "method=window vartime=greedy"),
]


def choices_of(settings):
    return dict(setting.split("=") for setting in settings.split())


@pytest.fixture(scope="module")
def tiny_curve(tmp_path_factory):
    @cache
    def read(shape):
        modulus, a, b = TINY[shape]
        path = tmp_path_factory.mktemp("spec") / "tiny.toml"
        path.write_text(f"[field]\npolynomial = {modulus:#x}\n[curve]\na = {a}\nb = {b}\n")
        spec = read_spec(path)
        assert (spec.field.degree, spec.curve.cofactor) == shape
        return spec

    return read


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs the openssl command")
@pytest.mark.parametrize(
    ("name", "targets"),
    [*QUICK.items(), *(pytest.param(name, [], marks=SWEEP) for name in OPENSSL_NAMES)],
)
def test_named_curves_agree_with_openssl(name, targets, tmp_path, assert_valid):
    command = ["openssl", "ecparam", "-name", name, "-param_enc", "explicit"]
    subprocess.run([*command, "-out", tmp_path / "curve.pem"], check=True)
    variant = Variant.of(read_spec(tmp_path / "curve.pem"), targets)
    assert variant == Variant.of(read_spec(name), targets)
    assert {"OpenSSL curve", "scalar multiplication"} <= assert_valid(generate(variant))


@pytest.mark.parametrize(
    ("name", "targets"),
    [
        ("B-233", ["pclmul"]),
        *(pytest.param(f"B-{m}", [], marks=SWEEP) for m in (163, 233, 283, 409, 571)),
    ],
)
def test_nist_vectors(name, targets, vectors_folder, sources_of, assert_valid):
    sources = sources_of(name, *targets)
    files = [path for path in vectors_folder.iterdir() if path.name.startswith(("K", "P", "Sig"))]
    suites = [vector_suite(read_vector_files([path])[0], sources.variant.spec) for path in files]
    assert sum(int(suite.note.split()[0]) for suite in suites) == 247
    assert assert_valid(sources, suites) >= {path.name for path in files}


@pytest.mark.parametrize(("shape", "target", "settings"), SETTINGS, ids=str)
def test_every_scalar(shape, target, settings, tiny_curve, assert_valid):
    variant = Variant.of(tiny_curve(shape), [target], choices_of(settings))
    assert "every scalar" in assert_valid(generate(variant))


def test_the_settings_leave_out_no_option(tiny_curve):
    offered = options_for(tiny_curve((7, 2)))
    for choice in ("method", "vartime", "split", "bases"):
        used = {choices_of(settings).get(choice) for *_, settings in SETTINGS}
        assert used - {None} == set(offered[choice].options)


@SWEEP
@pytest.mark.parametrize(
    ("shape", "targets"),
    # The tiny shapes take turns with the targets: every pair of them would take hours.
    [*zip(TINY, cycle([target] for target in DEFAULT_TARGETS), strict=False), ("B-283", [])],
    ids=str,
)
def test_all_variants(shape, targets, tiny_curve, tmp_path):
    spec = tiny_curve(shape) if shape in TINY else read_spec(shape)
    [manifest] = build([Variant.of(spec, targets)], tmp_path, all_variants=True)
    assert [check for check in manifest["checks"] if check["status"] == "failed"] == []
    assert len({check["variant"] for check in manifest["checks"]}) > 10
