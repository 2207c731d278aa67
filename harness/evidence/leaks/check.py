"""The constant-time check: on x86-64, traces secrets through calls of each function.

Code for other machines goes to `differential` instead.
"""

import platform
from collections.abc import Iterator, Sequence
from typing import Any

from fieldsmith.harness.cases.arrays import long_count
from fieldsmith.harness.evidence.checks import Check
from fieldsmith.harness.evidence.checks import Status as Outcome
from fieldsmith.harness.evidence.leaks.differential import compare_traces
from fieldsmith.harness.evidence.leaks.experiments import LONG_BATCH, matrix_shapes
from fieldsmith.harness.evidence.leaks.tracer import Call, Status, Trace, Tracer, TracerError
from fieldsmith.harness.execution.machines import MACHINES
from fieldsmith.harness.toolchain.compiled import Compiled
from fieldsmith.harness.toolchain.sources import Sources

PLANTED = [Call("planted_branch", 1), Call("planted_index", 1)]


def calls_for(sources: Sources, target: str) -> Iterator[Call]:
    """The calls to trace: each function that takes secrets, on a range of public inputs."""
    p, size = sources.variant.prefix, sources.variant.spec.field.byte_length
    lanes = sources.lanes[target]
    counts = [{"number": n} for n in (*range(2 * lanes + 2), LONG_BATCH)]
    longest = long_count(sources.variant.spec)
    arrays: list[dict[str, Any]] = [{"number": n} for n in (0, 1, longest)]
    once: list[dict[str, Any]] = [{}]
    shapes = [{"number": n, "rows": rows} for n, rows in matrix_shapes(longest)]
    lengths = (0, 1 + size, 1 + 2 * size)
    encodings = [{"number": n, "prefix": b} for n in lengths for b in range(8)]
    public: dict[str, Sequence[dict[str, Any]]] = {
        "fe_inv_batch": [*counts[: lanes + 2], {"number": max(LONG_BATCH, longest)}],
        "point_from_bytes": encodings,
        "point_from_bytes_cleared": encodings,
        "point_to_bytes": [{"number": n, "reveal": way} for n in (0, 1) for way in (0, 1)],
        "point_to_bytes_batch": counts,
        "point_mul_batch": [{"number": n} for n in (lanes - 1, lanes + 1)],
        # Their parts are traced above on every form, so one form is enough for the whole.
        "public_key": [{"reveal": way} for way in (0, 1)],
        "ecdh": [{"number": lengths[-1], "prefix": 4}],
        "ecdh_cofactor": [{"number": lengths[1], "prefix": 2}],
        "scalar_reduce": [{"number": n} for n in (0, 1, 2 * size + 3)],
        "private_key_from_seed": [{"number": n} for n in (1, size + 9)],
        "ecdsa_sign_with_nonce": [{"number": size + 1}],
        # The second finds a candidate out of range, then one that gives r = 0, then a good one.
        "ecdsa_sign": [{"absent": 2, "answers": "11"}, {"number": size + 1, "answers": "01011"}],
    }
    for name, function in sources.interface.functions.items():
        if function.takes_secrets:
            has_rows = any(pointer.rows for pointer in function.pointers)
            usual = shapes if has_rows else arrays if function.numbers else once
            for values in public.get(name, usual):
                yield Call(f"{p}_{name}", len(function.pointers), **values)


def check_leaks(compiled: Compiled, target: str) -> Check:
    status, detail = _verdict(compiled, target)
    ran = status != "skipped"
    return Check("timing", "constant time", status, detail, target, "traced" if ran else None)


def _verdict(compiled: Compiled, target: str) -> tuple[Outcome, str]:
    toolchain = compiled.toolchain
    if toolchain.obstacle:
        return "skipped", toolchain.obstacle
    if toolchain.machine in MACHINES:
        return compare_traces(compiled, target)
    if (platform.system(), toolchain.machine) != ("Linux", "x86_64") or toolchain.foreign:
        return "skipped", f"no tracer reads {toolchain.machine} code on this machine"
    calls = list(calls_for(compiled.sources, target))
    tracer = Tracer(compiled, target, PLANTED + calls)
    if not any(function.name == "main" for function in tracer.functions):
        return "skipped", "the linker strips the symbols that the tracer needs"
    try:
        traces = tracer.run()
    except TracerError as error:
        return "failed", f"while tracing: {error}"
    if missed := [call.function for call in PLANTED if traces[call].status != Status.LEAKS]:
        return "failed", f"the tracer missed {' and '.join(missed)}"
    for call in calls:
        if leak := _leak(call, traces, tracer):
            argument = f"\nlast argument: {call.number}" if call.number else ""
            return "failed", f"{call.function}\n{leak}" + argument
    for call in calls:
        if traces[call].status == Status.LOST:
            place = tracer.instruction(traces[call].at)
            return "skipped", f"the tracer cannot follow {call.function} past {place}"
    functions, steps = {c.function for c in calls}, sum(traces[c].steps for c in calls)
    return "passed", f"{len(functions)} functions, {len(calls)} calls, {steps:,} instructions"


def _leak(call: Call, traces: dict[Call, Trace], tracer: Tracer) -> str | None:
    trace = traces[call]
    if trace.status == Status.LEAKS:
        places = filter(None, (trace.revealed_at, trace.at))
        return "\n".join(f"a secret steers {tracer.instruction(at)}" for at in places)
    if trace.revealed_at:  # harmless only if the caller learns its way from the returned value
        ways = [traces[call._replace(reveal=way)] for way in (0, 1)]
        returned = {way.returned for way in ways} - {-1}
        if len(returned) < 2 and all(way.status == Status.CLEAN for way in ways):
            return f"a secret steers {tracer.instruction(trace.revealed_at)}"
    # A prefix's low bit is secret, and has only two values to try.
    other = traces.get(call._replace(prefix=call.prefix ^ 1))
    if other and trace.path != other.path and trace.status == other.status:
        return f"prefixes {call.prefix} and {call.prefix ^ 1} differ in a branch or an address"
    return None
