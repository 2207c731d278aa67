"""Times each public operation beside OpenSSL's or NTL's, once the code has been validated."""

from typing import Any

from fieldsmith.generator.library.files import Library
from fieldsmith.generator.library.variant import Variant
from fieldsmith.harness.cases import openssl
from fieldsmith.harness.cases.suites import suites_for
from fieldsmith.harness.evidence.checks import Progress
from fieldsmith.harness.evidence.validate import evidence, validate
from fieldsmith.harness.timing import ntl
from fieldsmith.harness.timing.sizes import sizes
from fieldsmith.harness.timing.timer import Timer, Timing
from fieldsmith.harness.toolchain.compiled import Compiled
from fieldsmith.harness.toolchain.compiler import native_toolchain
from fieldsmith.harness.toolchain.sources import generate

FORMAT = 1
SECONDS = 3.0  # for each target
KP, X25519 = "kP, encoding included", "X25519, for reference"
Record = dict[str, Any]


def bench(variant: Variant, *, progress: Progress | None = None) -> dict[str, Any]:
    report, steps = progress or (lambda *_: None), 2 + len(variant.targets)
    toolchain = native_toolchain("emulation is never timed")
    report(0, steps, f"generating {variant.label}")
    sources = generate(variant)
    report(1, steps, f"validating {variant.label}")
    verdict = validate(sources, suites_for(variant.spec), toolchain, emulate=False)
    try:
        peer, version = openssl.library_name(), openssl.version()
    except openssl.Unavailable:
        peer, version = "", None
    timings, details, not_measured = {}, {}, {}
    for step, target in enumerate((target.name for target in variant.targets), 2):
        report(step, steps, f"timing {target}")
        if not (verdict.passed and verdict.compiled):
            not_measured[target] = "validation failed"
        elif target not in verdict.compiled.supported:
            not_measured[target] = "this CPU lacks it, and emulation is never timed"
        else:
            timings[target], details[target] = _measure(verdict.compiled, target, peer)
    report(steps, steps, "done")
    return {
        "format": FORMAT,
        "variant": variant.label,
        "openssl": version,
        "timings": timings,
        "details": details,
        "not_measured": not_measured,
        **evidence([verdict], toolchain),
    }


def _measure(compiled: Compiled, target: str, peer: str) -> tuple[Record, Record]:
    """A row for each operation, and all else that is known of the target."""
    library = Library(compiled.sources.variant.on(target))
    parts = library.backends[target].parts
    p = compiled.sources.variant.spec.field.characteristic
    found = Timer(compiled, target, parts, ntl.peer_library(p) if p > 2 else "").run(SECONDS, peer)
    clmul_ns = {bits: timing.ns for bits, timing in found.items() if timing.kind == "clmul"}
    widths = sorted(clmul_ns, key=int)

    def part_row(name: str, clmuls: int) -> Record:
        if not (clmuls and name.startswith("product")):
            return {"ns": found[name].ns}
        # A lone product keeps to the narrowest registers, and one of many lanes fills the widest.
        limit = clmuls * clmul_ns[widths[0 if name == "product" else -1]]
        return {"ns": found[name].ns, "clmuls": clmuls, "limit_ns": round(limit, 2)}

    own = compiled.object_of(target)
    return {name: _row(timing) for name, timing in found.items() if timing.kind == "operation"}, {
        "parts": {part.name: part_row(part.name, part.clmuls) for part in parts},
        "clmul_ns": clmul_ns,
        "x25519_ratio": round(found[X25519].peer_ns / found[KP].ns, 2) if X25519 in found else None,
        **sizes(library, own),
    }


def _row(timing: Timing) -> Record:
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
        "stack_bytes": timing.stack_bytes or None,
    }
