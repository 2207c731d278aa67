"""A user's text stays text, and a prefix cannot take a name that is in use."""

import json
import re

import pytest

from fieldsmith.generator.errors import InputError
from fieldsmith.generator.exports import KINDS, kind_named
from fieldsmith.generator.library.variant import Variant
from fieldsmith.generator.spec import read_spec
from fieldsmith.harness.toolchain.sources import generate

CURVE = '[field]\npolynomial = "z^7 + z + 1"\n[curve]\na = 1\nb = 1\n'
HOSTILE = '*/ EVIL """ \'$(EVIL)`EVIL` ${EVIL} <EVIL> {{EVIL}} ??/\n#EVIL\r\\'


def library(path, prefix=None):
    variant = Variant.of(read_spec(path), ["portable"], {}, prefix)
    return generate(variant, prove=False)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("spec") / f"{HOSTILE.replace('/', '')}.toml"
    name, text = json.dumps('../$(up) "*/'), json.dumps(HOSTILE)
    path.write_text(f"name = {name}\ndescription = {text}\naliases = [{text}]\n{CURVE}")
    return path


@pytest.fixture(scope="module")
def hostile(path):
    return library(path)


@pytest.mark.parametrize("kind", KINDS)
def test_a_specs_text_reaches_only_the_opening_comment_of_the_c(kind, hostile):
    assert hostile.variant.prefix == "up" and "EVIL" in hostile.files["up.h"]
    for name, text in kind_named(kind).files([hostile]).items():
        assert re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)*", name)
        code = re.sub(r"(?s)\A/\*.*?\*/", "", text) if name.endswith((".c", ".h")) else text
        assert "EVIL" not in code, name


def test_prefixes_whose_names_clash_are_not_linked_together(path, hostile):
    clashing = library(path, "up_internal")
    for kind in ("openssl", "rust", "tiny-ecdh"):
        with pytest.raises(InputError, match="both define UP_INTERNAL_H"):
            kind_named(kind).files([hostile, clashing])
    assert kind_named("openssl").files([hostile, library(path, "up_tables")])


def test_a_prefix_that_is_the_name_of_a_file(path):
    with pytest.raises(InputError, match="a file named Makefile"):
        kind_named("tiny-ecdh").files([library(path, "Makefile")])
