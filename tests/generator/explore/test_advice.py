"""The advice for a curve, and the price of a whole kP that it rests on."""

from collections import Counter

import pytest

from fieldsmith.generator.explore.advice import curve_advice
from fieldsmith.generator.explore.survey import Question, survey
from fieldsmith.generator.explore.whole import calls
from fieldsmith.generator.ir.interpret import Interpreter
from fieldsmith.generator.spec import read_spec
from fieldsmith.generator.targets.cpu import work_of


class Counting(Interpreter):
    def __init__(self):
        self.done = Counter()

    def compute(self, value, args):
        self.done[value.op] += 1
        return super().compute(value, args)


def test_the_work_priced_is_the_work_done():
    spec = read_spec("K-163")
    steps, machine = calls(spec, "avx2"), Counting()
    (decode, _), (mul, _), (encode, _) = steps
    x, y = 0x2FE13C0537BBC11ACAA07D793DE4E6D5E5C94EEE8, 0x289070FB05D38FF58321F2E800536D538CCDAA3D9
    data, point = [4, *x.to_bytes(21), *y.to_bytes(21)], [0] * decode.params[0].size
    assert machine.run(decode, point, data, len(data)) == 1
    machine.run(mul, point, [*range(21)], point)
    assert machine.run(encode, data, point, 0) == len(data)
    priced = Counter()
    for function, known in steps:
        for (op, _), n in work_of(function.body, known).items():
            priced[op] += n
    assert all(priced[op] == machine.done[op] > 0 for op in ("clmul", "xor", "and", "shl"))


@pytest.mark.parametrize("length", [0, 21, 23, 44])
def test_a_wrong_length_is_refused_before_any_product(length):
    (decode, _), *_ = calls(read_spec("K-163"), "avx2")
    machine = Counting()
    assert machine.run(decode, [0] * decode.params[0].size, [4] * length, length) == 0
    assert machine.done["clmul"] == 0


@pytest.mark.parametrize(
    ("workload", "cycles", "ns", "tags", "advised", "why"),
    [
        ("mul", 120, None, [], "own", "20.0% more"),
        ("mul", 96, None, [], "own", "under the 5%"),
        ("mul", 95, None, [], "other", "5.0% less"),
        ("mul", 120, 50, [], "own", "modelled cycles"),
        ("mul", 50, None, ["failed"], "own", "No other"),
        ("kp", 120, 97, [], "other", "measured ns"),
        ("kp", 50, 99, [], "own", "within the noise"),
        ("kp", 50, 110, [], "own", "10.0% more"),
    ],
)
def test_another_representation_must_clearly_win(workload, cycles, ns, tags, advised, why):
    other = {"spec": "g", "curve_spec": "other", "tags": tags, "kp_cycles": cycles}
    own = {"spec": "f", "curve_spec": "own", "tags": ["standard"], "kp_cycles": 100}
    if ns:
        other |= {"ns": ns, "noise": 0.02}
        own |= {"ns": 100, "noise": 0.02}
    advice = curve_advice(Question(163, ("avx2",), workload), [other, own])
    assert advice["spec"] == advised and why in advice["summary"]


def test_the_kp_workload_ranks_on_the_real_curve():
    q = Question(163, ("avx2",), "kp", top=1)
    priced = [row for row in survey(q)[1] if "cycles" in row]
    assert len(priced) > 1 and all(row["cycles"] == row["kp_cycles"] for row in priced)
    assert curve_advice(q, priced)["spec"] == "K-163"


def test_a_degree_with_no_curve_gets_no_advice():
    q = Question(17, ("portable",), "kp", top=1)
    rows = survey(q)[1]
    assert rows[0]["cycles"] > 0 and curve_advice(q, rows) is None
