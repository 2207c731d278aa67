"""Every list of calls that a spec's variants must answer."""

from collections.abc import Sequence

from fieldsmith.generator.spec.model import Spec
from fieldsmith.harness.calls import Suite
from fieldsmith.harness.curve_cases import curve_suites
from fieldsmith.harness.field_cases import field_suites
from fieldsmith.harness.key_cases import key_suites
from fieldsmith.harness.openssl import openssl_suites
from fieldsmith.harness.oracle import group_of, model_of
from fieldsmith.harness.vector_cases import vector_suite
from fieldsmith.harness.vector_file import VectorFile


def suites_for(spec: Spec, vectors: Sequence[VectorFile] = ()) -> list[Suite]:
    group = spec.curve and group_of(spec)
    selftest = Suite("build", "self-test")
    selftest.expect("selftest", returns=1)
    return [
        *field_suites(model_of(spec)),
        *([*curve_suites(group), *key_suites(group)] if group else []),
        *openssl_suites(spec),
        *(vector_suite(file, spec) for file in vectors),
        selftest,
    ]
