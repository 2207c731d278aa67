"""Every list of calls that a spec's variants must answer."""

from collections.abc import Sequence

from fieldsmith.generator.spec.model import Spec
from fieldsmith.harness.calls import Suite
from fieldsmith.harness.curve_cases import curve_suites
from fieldsmith.harness.field_cases import field_suites
from fieldsmith.harness.openssl import openssl_suites
from fieldsmith.harness.oracle import Group, field_of
from fieldsmith.harness.vectors import VectorFile


def suites_for(spec: Spec, vectors: Sequence[VectorFile] = ()) -> list[Suite]:
    selftest = Suite("build", "self-test")
    selftest.expect("selftest", returns=1)
    return [
        *field_suites(field_of(spec.field.modulus)),
        *(curve_suites(Group(spec)) if spec.curve else []),
        *openssl_suites(spec),
        *(file.suite(spec) for file in vectors),
        selftest,
    ]
