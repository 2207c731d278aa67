"""Timing and claims are declared, so no name can switch a check off."""

import pytest

from fieldsmith.generator.fields.binary.field import BinaryField
from fieldsmith.generator.fields.field import Unclaimed
from fieldsmith.generator.ir.builder import Builder, Leak
from fieldsmith.generator.ir.linearity import NotProved
from fieldsmith.generator.library.files import Library
from fieldsmith.generator.library.variant import Variant
from fieldsmith.generator.passes.routine import routine
from fieldsmith.generator.spec import read_spec


def library(spec="z^67 + z^5 + z^2 + z + 1", *targets):
    return Library(Variant.of(read_spec(spec), targets or ["pclmul"]))


def replace_root(monkeypatch, method):
    (kernel := routine(method)).__set_name__(BinaryField, "sqrt")
    monkeypatch.setattr(BinaryField, "sqrt", kernel)


def test_a_renamed_kernel_keeps_its_proof_and_its_timing(monkeypatch):
    def anything_vartime(self, b):
        r, a = self.claiming(b, "sqrt", "a")
        x = self.read(b, a)
        with pytest.raises(Leak), b.when(b.load(a)):
            pass
        self.write(b, r, self.product(x, self.read(b, a)))  # quadratic, so no root

    replace_root(monkeypatch, anything_vartime)
    [claim] = [c for c in library().backends["pclmul"].claims if c.meaning == "sqrt"]
    assert "anything" in claim.symbol and not claim.function.vartime
    with pytest.raises(NotProved, match="another degree"):
        claim.prove()


def test_a_kernel_with_no_claim_fails_the_build(monkeypatch):
    def sqrt(self, b):
        r, a = self.operands(b, "a")
        self.write(b, r, self.read(b, a))

    replace_root(monkeypatch, sqrt)
    with pytest.raises(Unclaimed, match="gf_sqrt"):
        library()


def test_python_cannot_branch_on_a_value():
    with pytest.raises(TypeError, match="cannot branch"):
        bool(Builder("f").argument("k", secret=True))


def test_a_curve_is_short_enough_to_read():
    files = library("K-283", "avx2", "portable").files
    lines = "".join(text for name, text in files.items() if "tables" not in name).splitlines()
    assert len(lines) <= 9_300
    assert [line for line in lines if len(line) > 100] == []
    assert sum("/* r = a*b + c. Constant time. */" in line for line in lines) == 1
