"""Collects all the test suites that apply to a spec."""

from collections.abc import Sequence

from fieldsmith.generator.curves.gls.crrl import has_crrl_bytes
from fieldsmith.generator.spec.model import Spec
from fieldsmith.harness.cases.arrays import array_suites
from fieldsmith.harness.cases.calls import Suite
from fieldsmith.harness.cases.curves import crrl_suite, curve_suites
from fieldsmith.harness.cases.fields import field_suites
from fieldsmith.harness.cases.flint import flint_suite
from fieldsmith.harness.cases.keys import key_suites
from fieldsmith.harness.cases.openssl import openssl_suites
from fieldsmith.harness.cases.scalars import der_suite, scalar_suite
from fieldsmith.harness.cases.vector_file import VectorFile
from fieldsmith.harness.cases.vectors import vector_suite
from fieldsmith.harness.oracle import group_of, model_of


def suites_for(spec: Spec, vectors: Sequence[VectorFile] = ()) -> list[Suite]:
    group = spec.curve and group_of(spec)
    selftest = Suite("build", "self-test")
    selftest.expect("selftest", returns=1)
    suites = [*field_suites(model_of(spec)), *array_suites(spec)]
    if group:
        suites += [*curve_suites(group), *key_suites(group), scalar_suite(group), der_suite(group)]
        if has_crrl_bytes(spec):
            suites.append(crrl_suite(group))
    suites += [flint_suite(spec)] if spec.field.tower else openssl_suites(spec)
    suites += [vector_suite(file, spec) for file in vectors]
    return [*suites, selftest]
