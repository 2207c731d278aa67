"""Times each public operation beside OpenSSL's, once the code has been validated."""

from random import Random
from typing import Any

from fieldsmith.generator.variant import Variant
from fieldsmith.harness import openssl
from fieldsmith.harness.checks import Progress
from fieldsmith.harness.compiled import Compiled
from fieldsmith.harness.manifest import evidence
from fieldsmith.harness.oracle import Group
from fieldsmith.harness.processes import complaint, run
from fieldsmith.harness.sources import generate
from fieldsmith.harness.suites import suites_for
from fieldsmith.harness.toolchain import find_toolchain
from fieldsmith.harness.validate import validate

FORMAT = 1
SECONDS = 3.0  # for each target
BATCH = 256


def bench(variant: Variant, *, progress: Progress | None = None) -> dict[str, Any]:
    report, steps = progress or (lambda *_: None), 2 + len(variant.targets)
    toolchain = find_toolchain()
    report(0, steps, f"generating {variant.label}")
    sources = generate(variant)
    report(1, steps, f"validating {variant.label}")
    verdict = validate(sources, suites_for(variant.spec), toolchain, emulate=False)
    try:
        peer, version = openssl.library_name(), openssl.version()
    except openssl.Unavailable:
        peer, version = "", None
    timings, not_measured = {}, {}
    for step, target in enumerate((target.name for target in variant.targets), 2):
        report(step, steps, f"timing {target}")
        if not (verdict.passed and verdict.compiled):
            not_measured[target] = "validation failed"
        elif target not in verdict.compiled.supported:
            not_measured[target] = "this CPU lacks it, and emulation is never timed"
        else:
            timings[target] = time_target(verdict.compiled, target, peer)
    report(steps, steps, "done")
    return {
        "format": FORMAT,
        "variant": variant.label,
        "openssl": version,
        "timings": timings,
        "not_measured": not_measured,
        **evidence([verdict], toolchain),
    }


def time_target(compiled: Compiled, target: str, peer: str = "") -> dict[str, dict[str, Any]]:
    """The least time of each operation, in ns. `peer` names libcrypto, if that is to be timed."""
    spec, random = compiled.sources.variant.spec, Random(0)
    elements = [random.randrange(1, 1 << spec.field.degree) for _ in range(BATCH)]
    data = b"".join(a.to_bytes(spec.field.byte_length) for a in elements)
    values: dict[str, object] = {}
    if spec.curve:
        g = Group(spec)
        data += g.scalars(*(random.randrange(1, spec.curve.order) for _ in range(BATCH)))
        values["generator"] = g.padded(g.generator)
    timer = compiled.program(
        "bench",
        compiled.objects_for(target),
        "-ldl",
        batch=BATCH,
        curve=spec.curve,
        modulus=spec.field.modulus,
        exponents=openssl.exponents(spec.field.modulus),
        **values,
    )
    outcome = run([timer, str(SECONDS), peer], data)
    if outcome.returncode:
        raise RuntimeError(f"the timing program failed: {complaint(outcome)}")
    timings = {}
    for line in outcome.stdout.decode().splitlines():
        name, ours_text, function, theirs_text = line.split("\t")
        ours, theirs = float(ours_text), float(theirs_text)
        if ours or theirs:
            timings[name] = {
                "ns": ours or None,
                "openssl_function": function if theirs else None,
                "openssl_ns": theirs or None,
                "ratio": round(theirs / ours, 2) if ours and theirs else None,
            }
    return timings
