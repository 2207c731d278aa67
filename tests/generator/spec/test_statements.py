"""Kernels as people type them, and what they are told when one is wrong."""

import pytest

import fieldsmith
from fieldsmith import InputError
from fieldsmith.generator.spec import read_spec
from fieldsmith.generator.spec.statement import parse_statement


def header(spec="babybear4", **arguments):
    return fieldsmith.generate(spec, targets="portable", prefix="p", **arguments)["p.h"]


def test_the_arguments_come_in_the_order_of_their_first_use():
    kernels = {
        "fold": "r[i] = a[i] + beta * (b[i] - a[i])",
        "weigh": "r = sum(a[i] * base(w[i]))",
    }
    text = header(kernels=kernels)
    assert "p_fold(p_fe *r, const p_fe *a, const p_fe *beta_, const p_fe *b, size_t n);" in text
    assert "p_weigh(p_fe *r, const p_fe *a, const p_base *w, size_t n);" in text


@pytest.mark.parametrize(
    "typed",
    ["r[i]=a[i]·c−b[i]²;", " r [ j ] = a[j]*c\n - b[j]**2 ", "r[i] = (a[i] × c) – (b[i])^2"],
)
def test_a_pasted_statement_means_the_same(typed):
    assert parse_statement(typed).term == parse_statement("r[i] = a[i] * c - b[i]^2").term


@pytest.mark.parametrize(
    ("text", "place", "cause"),
    [
        ("r[i] = a[i] * / c", "/", "expected a name"),
        ("r[i] = a[i] / c", "/", "cannot divide"),
        ("r[i] = a[i + 1]", "+", "at the index alone"),
        ("r[i] = a[j]", "j", "the same index"),
        ("r[i] = a[i] c", "c", "expected + - *"),
        ("r[i] = a[i]^c", "c", "an exponent"),
        ("r[i] = exp(a[i])", "e", "the only functions"),
        ("r[i] = 1 + sum(a[i])", "s", "the whole right side"),
        ("r[i] = a[i] * 2", "2", "ambiguous"),
        ("r[i] = a[i] * 0x100", "0", "8 bits"),
        ("r = a[i]", "r", "for a map"),
        ("r[i] = a[i])", ")", "has no `(`"),
    ],
)
def test_a_fault_is_pointed_at(text, place, cause):
    with pytest.raises(InputError) as error:
        parse_statement(text, 2, 8)
    message, shown, caret = str(error.value).splitlines()
    assert cause in message
    assert shown[caret.index("^")] == place


@pytest.mark.parametrize(
    "term",
    [
        "+".join(["a[i]"] * 130),
        "+".join(f"a{k}[i]" for k in range(17)),
        "(" * 40 + "a[i]" + ")" * 40,
        "-" * 3000 + "a[i]",
        "a[i]" + " " * 5000,
    ],
)
def test_a_statement_past_a_limit_is_refused(term):
    with pytest.raises(InputError, match="limit of"):
        parse_statement(f"r[i] = {term}")


@pytest.mark.parametrize(
    "name", ["fe_mul", "fe", "base", "avx2_supported", "x_vartime", "a b", "2"]
)
def test_a_name_that_would_not_compile_or_would_mislead_is_refused(name):
    with pytest.raises(InputError, match="the kernel's name"):
        header(kernels={name: "r[i] = a[i]"})


def test_a_file_holds_kernels_and_a_layout(tmp_path):
    path = tmp_path / "code.toml"
    path.write_text(
        '[field]\npolynomial = "0x11d"\n[choices]\nlayout = "packed"\n'
        '[kernels]\nMix = "r[i] += c * a[i]"\n'
    )
    assert read_spec(path).kernels["Mix"].reads_result
    text = header(path)
    assert "typedef uint8_t p_fe;" in text and "void p_Mix(" in text
    assert "--set layout=packed" in text and "'Mix: r[i] += c * a[i]'" in text


@pytest.mark.parametrize(
    ("spec", "choices"),
    [
        ("babybear4", {"layout": "reflected"}),
        ("gf2_163_normal4", {"layout": "packed"}),
        ("goldilocks", {"layout": "words", "reduce": "montgomery"}),
        ("mersenne31", {"layout": "montgomery", "reduce": "fold"}),
    ],
)
def test_a_layout_that_cannot_hold_is_refused(spec, choices):
    with pytest.raises(InputError, match="does not apply"):
        header(spec, choices=choices)
