import json
from collections import Counter

import numpy as np
import pytest

from fieldsmith.generator.algebra import gf2, linear
from fieldsmith.generator.choices import Decisions, Site
from fieldsmith.generator.explore.ranking import answer, spearman
from fieldsmith.generator.explore.software import Kernels
from fieldsmith.generator.explore.survey import Question, survey
from fieldsmith.generator.hardware import circuits
from fieldsmith.generator.library.backend import Backend
from fieldsmith.generator.spec import read_spec
from fieldsmith.generator.targets import TARGETS
from fieldsmith.generator.targets.cpu import count_operations

SMALL = ["2,1", "8,4,3,1", "17,3", "64,4,3,1", "128,127,126,121"]


def test_published_counts(facts_folder):
    facts = json.loads((facts_folder / "koblitz-facts.json").read_text())["polynomials"]
    assert len(facts) >= 8
    for fact in facts:
        f = gf2.from_exponents(fact["poly"])
        costs = circuits.unshared_costs(f)
        assert gf2.exponents(circuits.root_of_z(f)) == fact["sqrt_z_exponents"]
        for ours, theirs in (("square", "sqr"), ("sqrt", "sqrt")):
            assert costs[f"{ours}_xors"] == fact[f"{theirs}_xor_unshared"]
            assert costs[f"{ours}_depth"] == fact[f"{theirs}_depth"]


def test_counts_of_a_trinomial():
    f = gf2.from_exponents((233, 74, 0))
    costs = circuits.unshared_costs(f) | circuits.shared_costs(f)
    names = ["xors", "depth", "shared_xors", "shared_depth"]
    assert [costs[f"square_{name}"] for name in names] == [153, 1, 153, 1]
    assert [costs[f"sqrt_{name}"] for name in names[:3]] == [358, 3, 163]
    assert circuits.shared_costs(f, "area")["sqrt_shared_xors"] == 153
    assert (costs["reduce_shared_xors"], costs["sqrt_z_terms"]) == (2 * 233 - 2, 6)


@pytest.mark.parametrize("sharing", ["none", "depth", "depth+1", "area"])
@pytest.mark.parametrize("spec", SMALL)
def test_circuits_compute_their_maps(spec, sharing):
    field = read_spec(spec).field
    m, f = field.degree, field.modulus
    maps = {
        "square": linear.frobenius(f, 1),
        "sqrt": linear.frobenius(f, m - 1),
        "reduce": [gf2.divide(1 << e, f)[1] for e in range(2 * m - 1)],
    }
    for name, images in circuits.matrices(f).items():
        gates, wires, _ = circuits.network(images, m, sharing)
        reaches = [0] * (len(images) + len(gates))
        for bit, wire in enumerate(wires):
            reaches[wire] ^= 1 << bit
        for i, j in reversed(gates):
            outputs = reaches.pop()
            reaches[i] ^= outputs
            reaches[j] ^= outputs
        assert reaches == list(maps[name])


def test_sharing_deepens_a_circuit_only_as_far_as_it_is_let():
    f = gf2.from_exponents((283, 12, 7, 5, 0))
    costs = [circuits.shared_costs(f, how) for how in ("none", "depth", "depth+2", "area")]
    xors, depths = ([each[f"sqrt_shared_{cost}"] for each in costs] for cost in ("xors", "depth"))
    assert depths[:2] == [7, 7] and depths[2] <= 9 < depths[3]
    assert xors[0] == 11393 and xors[0] > 3 * xors[1] and xors[1] > xors[2] > xors[3]


@pytest.mark.parametrize("workload", ["area", "depth"])
def test_ranking_for_hardware(workload):
    q = Question(41, ("portable",), workload)
    found = answer(q, *survey(q))
    costs = [row[workload] for row in found["candidates"]]
    assert costs == sorted(costs) and costs[0] < costs[-1]
    assert found["candidates"][0]["pareto"] and "XORs" in found["explanation"]


@pytest.mark.parametrize("target", TARGETS)
def test_software_costs_are_those_of_the_emitted_kernels(target):
    spec = read_spec("67,5,2,1")
    emitted = Backend(Decisions(Site(spec, TARGETS[target]), {}), "p").entries
    for name, cost in Kernels(spec.field.modulus, target).costs().items():
        body = emitted[f"fe_{name}"].body
        fused = Counter(logic=sum(node.op == "xor3" for node in body))  # each stands for two
        assert cost["operations"] == count_operations(body) + fused


def test_the_workload_decides_the_winner():
    def winner(workload):
        q = Question(163, ("pclmul",), workload, top=1)
        result = answer(q, *survey(q))
        return result["candidates"][0], result["explanation"]

    assert winner("mul")[0]["exponents"][1] < 57
    row, why = winner("tau-inverse")
    assert row["sqrt_z_terms"] == 4 and row["pareto"]
    assert "for the standard polynomial, because it needs" in why


@pytest.mark.parametrize(("ns", "tied"), [(10.1, True), (12.0, False)])
def test_the_clock_ranks_and_knows_its_noise(ns, tied):
    q = Question(17, ("portable",), top=2)
    found, rows = survey(q)
    [standard] = (row for row in rows if "standard" in row["tags"])
    other = [row for row in rows if "cycles" in row and row is not standard][-1]
    for row, time in ((other, 10.0), (standard, ns)):
        row |= {"ns": time, "noise": 0.02, "kernel_ns": {"mul": time, "sqr": 1, "sqrt": 1}}
    result = answer(q, found, rows)
    assert result["candidates"] == [other, standard]
    assert (other["pareto"], standard["pareto"]) == (True, tied)
    assert standard["within_noise"] == ("within the noise" in result["explanation"]) == tied


def test_spearman():
    assert spearman([1, 2, 3], [9, 4, 1]) == -1
    assert spearman([1, 1, 2, 3], [1, 2, 3, 4]) == np.round(0.9**0.5, 2)
    assert spearman([1, 1, 1], [1, 2, 3]) is None
