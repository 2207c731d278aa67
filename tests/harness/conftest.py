from dataclasses import replace
from functools import cache

import pytest

from fieldsmith.generator.library.variant import Variant
from fieldsmith.generator.spec import read_spec
from fieldsmith.harness.cases.suites import suites_for
from fieldsmith.harness.evidence.validate import validate
from fieldsmith.harness.toolchain.compiler import find_toolchain
from fieldsmith.harness.toolchain.sources import generate


@pytest.fixture(scope="session")
def toolchain():
    return find_toolchain()


@pytest.fixture(scope="session")
def koblitz(tmp_path_factory):
    """Gives the path of a spec for the Koblitz curve over a polynomial."""

    @cache
    def write(polynomial, a):
        path = tmp_path_factory.mktemp("spec") / "tiny.toml"
        path.write_text(
            f'name = "tiny"\n[field]\npolynomial = "{polynomial}"\n[curve]\na = {a}\nb = 1\n'
        )
        return path

    return write


@pytest.fixture(scope="session")
def sources_of():
    @cache
    def make(spec, *targets, prefix=None, **choices):
        return generate(Variant.of(read_spec(spec), targets, choices, prefix))

    return make


@pytest.fixture(scope="session")
def tiny(koblitz, sources_of):
    """A curve over GF(2^11), on one target: quick to compile and to run."""
    return sources_of(koblitz("z^11 + z^2 + 1", 1), "portable")


@pytest.fixture(scope="session")
def assert_valid(toolchain):
    """Validates, and gives the names of the checks that passed on every target that ran."""

    known = {}  # the suites of the last spec, as its variants tend to come in a row

    def suites_of(spec):
        if known.get("spec") != spec:
            known.update(spec=spec, suites=suites_for(spec))
        return known["suites"]

    def check(sources, suites=None, flags=(), using=toolchain):
        suites = suites or suites_of(sources.variant.spec)
        verdict = validate(sources, suites, replace(using, flags=(*using.flags, *flags)))
        failures = [c for c in verdict.checks if c.status == "failed"]
        assert not failures, "\n\n".join(f"{c.target} {c.name}: {c.detail}" for c in failures)
        ran = {c.target for c in verdict.checks if c.means not in (None, "interpreter")} - {""}
        if not ran:
            pytest.skip("it compiles, but this machine can neither run nor emulate it")
        passed = [
            {c.name for c in verdict.checks if (c.target, c.status) == (t, "passed")} for t in ran
        ]
        return set.intersection(*passed)

    return check
