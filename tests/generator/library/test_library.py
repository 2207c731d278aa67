import subprocess
import sys
from pathlib import Path

import pytest

from fieldsmith.generator.errors import InputError
from fieldsmith.generator.library.files import Library
from fieldsmith.generator.library.variant import Variant, all_variants, options_for
from fieldsmith.generator.printers.text import comment
from fieldsmith.generator.spec import read_spec

ROOT = Path(__file__).parents[3]
SAMPLE = ["z^64 + z^4 + z^3 + z + 1", "--prefix", "sample", "--target", "pclmul"]


def test_the_sample_is_fresh_and_output_is_repeatable(tmp_path):
    """`make sample` writes it again."""
    subprocess.run(
        [sys.executable, "-m", "fieldsmith", "generate", *SAMPLE, "-o", tmp_path], check=True
    )
    kept, fresh = (
        {p.name: p.read_text() for p in (d / "sample").iterdir()} for d in (ROOT / "out", tmp_path)
    )
    assert kept == fresh


@pytest.mark.parametrize("text", ["a */ b /* c", "a\\", "a ??/", "*\\\n/", "é\x00\r*/"])
def test_no_text_leaves_a_comment(text):
    inside = comment(text)[2:-2]
    assert not any(part in inside for part in ("*/", "/*", "\\", "??", "\r", "\x00"))


@pytest.mark.parametrize(
    ("targets", "choices", "message"),
    [
        (["pclmull"], {}, "did you mean 'pclmul'"),
        ([], {"multipy": "karatsuba"}, "did you mean 'multiply'"),
        ([], {"multiply": "karasuba"}, "did you mean 'karatsuba'"),
        (["portable"], {"square": "gfni"}, "does not apply"),
        ([], {"reduce": "factored"}, "does not apply"),
        ([], {"window": "5"}, "does not apply"),
        ([], {"optimise": "size", "multiply": "karatsuba"}, "does not apply with optimise=size"),
    ],
)
def test_bad_settings_are_refused(targets, choices, message):
    with pytest.raises(InputError, match=message):
        Variant.of(read_spec("z^233 + z^74 + 1"), targets, choices)


def test_an_option_goes_to_the_targets_that_have_it():
    backends = Library(Variant.of(read_spec("z^8+z^4+z^3+z+1"), [], {"square": "gfni"})).backends
    assert backends["avx512"].decisions["square"] == "gfni"
    assert "gfni" not in backends["pclmul"].decisions.values()


def test_all_variants_cover_every_option():
    spec = read_spec("K-283")
    variants = all_variants(Variant.of(spec))
    for name, info in options_for(spec).items():
        covered = {v.choices[name] for v in variants if name in v.choices}
        assert len(set(info.options) - covered) <= 1  # the default needs no setting


def test_a_library_speaks_only_of_what_its_spec_has():
    files = Library(Variant.of(read_spec("GF(7)"), ["portable"], prefix="f")).files
    assert "point" not in files["f.h"]
    assert "optimise=" not in files["f_portable.c"]


def test_long_statements_are_named_and_wrapped():
    variant = Variant.of(read_spec("z^8+z^4+z^3+z+1"), ["avx512"], prefix="f")
    text = Library(variant).files["f_avx512.c"]
    lines = text[text.index("Constant time") :].splitlines()
    assert max(len(line) for line in lines if line.startswith(" ")) <= 100
