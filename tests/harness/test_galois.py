import runpy
import sys
from pathlib import Path

import numpy as np
import pytest

import fieldsmith

galois = pytest.importorskip("galois")


def test_the_example_gets_galois_s_results(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["compare.py", "1001"])
    runpy.run_path(str(Path(__file__).parents[2] / "examples/galois/compare.py"))
    assert capsys.readouterr().out.count("the same results") == 2


def test_its_arrays_keep_their_meaning():
    quick = {"compile": "python-calculate", "verify": False}  # nothing to search for or to compile
    GF, other = (
        galois.GF(49, irreducible_poly=modulus, primitive_element=generator, **quick)
        for modulus, generator in (("x^2 + 1", "x + 2"), ("x^2 + 2", "x + 1"))
    )
    F = fieldsmith.load("GF(7)[x]/(x^2+1)", targets="portable").field
    theirs = GF([7, 10, 48])
    ours = F(theirs)
    assert ours[1] == F([3, 1])
    assert np.array_equal(GF.Vector((ours * theirs).coefficients()[:, ::-1]), theirs * theirs)
    for call in (lambda: F(other([1])), lambda: ours * other([1])):
        with pytest.raises(TypeError, match="do not mix"):
            call()
