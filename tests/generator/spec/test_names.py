import pytest
from sympy import isprime

from fieldsmith import InputError
from fieldsmith.generator.spec import check_prefix, named_specs, read_spec
from fieldsmith.generator.spec.catalogue import find_named


@pytest.mark.parametrize("draft", named_specs(), ids=lambda draft: draft.name)
def test_each_named_spec_is_sound_and_owns_its_aliases(draft):
    spec = read_spec(draft.name)
    assert (spec.name, spec.aliases) == (draft.name, draft.aliases)
    small, composite = spec.field.degree < 160, not isprime(spec.field.degree)
    weak = [warning for warning in spec.warnings if warning.startswith("weak")]
    doubtful = composite and spec.field.degree % 2 == 0 and isprime(spec.field.degree // 2)
    is_binary_curve = spec.curve and not draft.extension
    assert len(weak) == (small + composite - doubtful if is_binary_curve else 0)
    assert (len(spec.warnings) > len(weak)) == bool(spec.curve and (draft.extension or doubtful))
    assert all(find_named(name) is draft for name in (*draft.aliases, spec.argument))


@pytest.mark.parametrize(
    "name", ["k283", "SECT283K1", "NIST_K283", "nist/K-283", "NIST K–283", "1.3.132.0.16"]
)
def test_spellings(name):
    assert read_spec(name) == read_spec("K-283")


@pytest.mark.parametrize(
    ("name", "sizes"), [("K-163", (21, 21)), ("K-233", (30, 29)), ("K-409", (52, 51))]
)
def test_field_and_scalar_sizes(name, sizes):
    spec = read_spec(name)
    assert (spec.field.byte_length, spec.curve.scalar_bytes) == sizes


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("K-238", "did you mean 'K-2"),
        ("gash", "did you mean 'GHASH'"),
        ("", "fieldsmith list"),
        ("secp256k1", "Koblitz.*prime field.*supports"),
        ("1.3.132.0.10", "not the OID of a named spec"),
        ("P-256", "prime field"),
        ("Oakley-EC2N-3", "order is not prime"),
        ("c2onb191v6", "did you mean 'c2"),
        ("missing.toml", "cannot read missing.toml: No such file"),
    ],
)
def test_refused_names(name, cause):
    with pytest.raises(InputError, match=cause):
        read_spec(name)


@pytest.mark.parametrize("prefix", ["f64", "My_Curve", "x"])
def test_good_prefixes(prefix):
    assert check_prefix(prefix) == prefix


@pytest.mark.parametrize(
    "prefix",
    ["", "../up", "a b", "a*/", "a\n", "2x", "_a", "a_", "a__b", "é", "int", "string", "a" * 49],
)
def test_bad_prefixes(prefix):
    with pytest.raises(InputError, match="prefix"):
        check_prefix(prefix)


@pytest.mark.parametrize("header", ["pthread", "sched", "Threads", "complex", "wchar", "locale"])
def test_a_prefix_may_not_hide_a_system_header(header):
    with pytest.raises(InputError, match="system header"):
        check_prefix(header)
