"""Prices a named curve's whole constant-time kP, on the functions that would be emitted."""

from statistics import fmean
from typing import Any

from ..algebra import gf2
from ..choices import Decisions, Site
from ..families import family_of
from ..ir.nodes import Function, Value, reachable
from ..spec import read_spec
from ..spec.model import Spec
from ..spec.representation import represented
from ..targets import TARGETS
from ..targets.cpu import Known, Work, by_class, work_of

UNCOMPRESSED = 4  # the first byte of such a point, in SEC 1


def whole_kp(curve: str, target: str, modulus: int) -> dict[str, Any]:
    """The cycles and operations of one kP, computed modulo that polynomial."""
    spec = represented(read_spec(curve), gf2.to_text(modulus))
    steps = [work_of(function.body, known) for function, known in calls(spec, target)]
    cycles = fmean(sum(map(cpu.cycles, steps)) for cpu in TARGETS[target].cpus)
    operations = by_class(sum(steps, Work()))
    return {"cycles": round(cycles, 1), "operations": dict(sorted(operations.items()))}


def calls(spec: Spec, target: str) -> list[tuple[Function, Known]]:
    """Decoding, kP and encoding, for uncompressed points that are not the identity."""
    points = family_of(spec).assemble(Decisions(Site(spec, TARGETS[target]), spec.choices)).points
    assert points
    decode, encode = points.encoding.from_bytes(""), points.encoding.to_bytes
    return [
        (decode, _known(decode, argument=1 + 2 * spec.field.byte_length, revealed=UNCOMPRESSED)),
        (points.mul(), {}),
        (encode, _known(encode, argument=0, revealed=0)),
    ]


def _known(function: Function, argument: int, revealed: int) -> Known:
    """An encoding branches on its one integer argument, and on the one value that it reveals."""
    [given] = (param for param in function.params if isinstance(param, Value))
    nodes = (node for each in reachable([function]) for node in each.body)
    [shown] = (node for node in nodes if isinstance(node, Value) and node.op == "reveal")
    return {given: (argument,), shown: (revealed,)}
