"""Times each public operation beside OpenSSL's or NTL's, once the code has been validated.

A curve is also timed beside GLS254.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from fieldsmith.generator.library.backend import Part
from fieldsmith.generator.library.files import Library
from fieldsmith.generator.library.variant import Variant
from fieldsmith.harness.cases import openssl
from fieldsmith.harness.cases.suites import suites_for
from fieldsmith.harness.evidence.checks import Progress
from fieldsmith.harness.evidence.validate import evidence, validate
from fieldsmith.harness.timing import gls254, ntl
from fieldsmith.harness.timing.gls254 import Reference
from fieldsmith.harness.timing.sizes import sizes
from fieldsmith.harness.timing.timer import BATCH, Timer, Timing
from fieldsmith.harness.toolchain.compiled import Compiled
from fieldsmith.harness.toolchain.compiler import native_toolchain
from fieldsmith.harness.toolchain.sources import generate

FORMAT = 1
SECONDS = 3.0  # for each target
KP, X25519 = "kP, encoding included", "X25519, for reference"
# The timer's row of GLS254 that each of ours is set beside. GLS254 has no batches.
BESIDE = {
    KP: "GLS254 kP",
    "kG, encoding included": "GLS254 kG",
    "kG + lQ, encoding included": "GLS254 kG + lQ",
    f"point_mul_batch, each of {BATCH}": "GLS254 kP",
}
STEPS_TO_PREPARE = 3
Record = dict[str, Any]


@dataclass(frozen=True)
class Entrant:
    """One target, compiled and ready to time."""

    timer: Timer
    parts: Sequence[Part]
    sizes: dict[str, int | None]


@dataclass(frozen=True)
class Prepared:
    """A variant that is ready to time. It is plain data, so that workers can prepare it."""

    label: str
    entrants: dict[str, Entrant]
    not_measured: dict[str, str]
    reference: Reference
    evidence: Record


def bench(variant: Variant, *, progress: Progress | None = None) -> Record:
    return measure(prepare(variant, progress), progress)


def prepare(variant: Variant, progress: Progress | None = None) -> Prepared:
    report, steps = progress or (lambda *_: None), STEPS_TO_PREPARE + len(variant.targets)
    toolchain = native_toolchain("emulation is never timed")
    report(0, steps, f"generating {variant.label}")
    sources = generate(variant)
    report(1, steps, f"validating {variant.label}")
    verdict = validate(sources, suites_for(variant.spec), toolchain, emulate=False)
    report(2, steps, "building the timers and the peers")
    entrants, not_measured, reference = {}, {}, Reference()
    for target in (target.name for target in variant.targets):
        if not (verdict.passed and verdict.compiled):
            not_measured[target] = "validation failed"
        elif target not in verdict.compiled.supported:
            not_measured[target] = "this CPU lacks it, and emulation is never timed"
        else:
            reference = gls254.reference() if variant.spec.curve else reference
            entrants[target] = _entrant(verdict.compiled, target, reference)
    if variant.spec.curve and not entrants:
        reference = Reference(obstacle="no target was timed")
    found = evidence([verdict], toolchain)
    return Prepared(variant.label, entrants, not_measured, reference, found)


def measure(prepared: Prepared, progress: Progress | None = None) -> Record:
    report, steps = progress or (lambda *_: None), STEPS_TO_PREPARE + len(prepared.entrants)
    try:
        peer, version = openssl.library_name(), openssl.version()
    except openssl.Unavailable:
        peer, version = "", None
    timings, details, reference = {}, {}, prepared.reference
    for step, (target, entrant) in enumerate(prepared.entrants.items(), STEPS_TO_PREPARE):
        report(step, steps, f"timing {target}")
        timings[target], details[target] = _measure(entrant, peer)
        if reference.library and not timings[target][KP]["gls254_ns"]:
            reference = Reference(obstacle="the timer could not load what cargo built")
    report(steps, steps, "done")
    return {
        "format": FORMAT,
        "variant": prepared.label,
        "openssl": version,
        "gls254": reference.version or None,
        "gls254_not_measured": reference.obstacle or None,
        "timings": timings,
        "details": details,
        "not_measured": prepared.not_measured,
        **prepared.evidence,
    }


def _entrant(compiled: Compiled, target: str, reference: Reference) -> Entrant:
    library = Library(compiled.sources.variant.on(target))
    parts = library.backends[target].parts
    p = compiled.sources.variant.spec.field.characteristic
    timer = Timer(compiled, target, parts, ntl.peer_library(p) if p > 2 else "", reference.library)
    return Entrant(timer, parts, sizes(library, compiled.object_of(target)))


def _measure(entrant: Entrant, peer: str) -> tuple[Record, Record]:
    """A row for each operation, and all else that is known of the target."""
    found = entrant.timer.run(SECONDS, peer)
    clmul_ns = {bits: timing.ns for bits, timing in found.items() if timing.kind == "clmul"}
    widths = sorted(clmul_ns, key=int)

    def part_row(name: str, clmuls: int) -> Record:
        if not (clmuls and name.startswith("product")):
            return {"ns": found[name].ns}
        # A lone product keeps to the narrowest registers, and one of many lanes fills the widest.
        limit = clmuls * clmul_ns[widths[0 if name == "product" else -1]]
        return {"ns": found[name].ns, "clmuls": clmuls, "limit_ns": round(limit, 2)}

    gls254_ns = {ours: found[theirs].ns for ours, theirs in BESIDE.items() if theirs in found}
    rows = {
        name: _row(timing, gls254_ns.get(name))
        for name, timing in found.items()
        if timing.kind == "operation"
    }
    return rows, {
        "parts": {part.name: part_row(part.name, part.clmuls) for part in entrant.parts},
        "clmul_ns": clmul_ns,
        "x25519_ratio": round(found[X25519].peer_ns / found[KP].ns, 2) if X25519 in found else None,
        **entrant.sizes,
    }


def _row(timing: Timing, gls254_ns: float | None) -> Record:
    ours, peer_ns = timing.ns, timing.peer_ns
    theirs = 0 if timing.peer.startswith("NTL") else peer_ns
    return {
        "ns": ours or None,
        "openssl_function": timing.peer if theirs else None,
        "openssl_ns": theirs or None,
        "ratio": round(theirs / ours, 2) if ours and theirs else None,
        "peer": timing.peer if peer_ns else None,
        "peer_ns": peer_ns or None,
        "peer_ratio": round(peer_ns / ours, 2) if ours and peer_ns else None,
        "gls254_ns": gls254_ns,
        "gls254_ratio": round(gls254_ns / ours, 2) if gls254_ns else None,
        "stack_bytes": timing.stack_bytes or None,
    }
