"""Builds and prices networks of two-input XOR gates for a field's linear maps."""

import re
from collections.abc import Sequence
from heapq import heapify, heappop, heappush
from typing import NamedTuple

import numpy as np

from ..algebra import gf2, linear
from ..algebra.many import Array
from ..errors import InputError, quoted

MOST_SHARED = 100_000  # ones in a matrix; sharing takes seconds from there on
NONE, DEPTH, AREA = "none", "depth", "area"
MAPS = "square", "sqrt", "reduce"
Gate = tuple[int, int]


class Network(NamedTuple):
    """Wires are numbered: the inputs come first, and each gate's output is one more."""

    gates: list[Gate]
    outputs: list[int]
    depth: int


def check_sharing(sharing: str) -> str:
    if not re.fullmatch(rf"{NONE}|{AREA}|{DEPTH}(\+[1-9])?", sharing):
        known = f"{DEPTH}, {DEPTH}+1 to {DEPTH}+9, {AREA} or {NONE}"
        raise InputError(f"sharing takes {known}, not {quoted(sharing)}")
    return sharing


def unshared_costs(modulus: int) -> dict[str, int]:
    """Gate counts and depths where each output bit has an XOR tree of its own."""
    m, costs = gf2.degree(modulus), {}
    for name, images in (maps := matrices(modulus)).items():
        fan_in = _fan_in(_packed(images, m))
        costs[f"{name}_xors"] = int(fan_in.sum()) - m
        costs[f"{name}_depth"] = (int(fan_in.max()) - 1).bit_length()
    trace = linear.trace_mask(modulus)
    return costs | {"sqrt_z_terms": maps["sqrt"][1].bit_count(), "trace_weight": trace.bit_count()}


def shared_costs(modulus: int, sharing: str = DEPTH) -> dict[str, int]:
    """Gate counts and depths with common sums shared, for the maps that are small enough."""
    m, costs = gf2.degree(modulus), dict[str, int]()
    for name, images in matrices(modulus).items():
        if _can_share(images):
            found = network(images, m, sharing)
            costs |= {f"{name}_shared_xors": len(found.gates), f"{name}_shared_depth": found.depth}
    return costs


def matrices(modulus: int) -> dict[str, list[int]]:
    """The square, the root and the reduction, each as the image of every input bit."""
    m = gf2.degree(modulus)
    powers, roots = times_z(modulus, 1, 2 * m - 1), [0] * m
    roots[::2], roots[1::2] = powers[: (m + 1) // 2], times_z(modulus, root_of_z(modulus), m // 2)
    return dict(zip(MAPS, (powers[::2], roots, powers), strict=True))


def times_z(modulus: int, a: int, count: int) -> list[int]:
    """a, az, az^2 and so on."""
    m = gf2.degree(modulus)
    return [a, *(a := a << 1 ^ modulus if a >> m - 1 else a << 1 for _ in range(count - 1))]


def root_of_z(modulus: int) -> int:
    """The square root of z is even/odd, because the modulus even^2 + z odd^2 is 0."""
    field, digits = gf2.Residues(modulus), f"{modulus:b}"[::-1]
    even, odd = (int(digits[start::2][::-1], 2) for start in (0, 1))
    return field.multiply(even, field.invert(odd))


def network(images: Sequence[int], m: int, sharing: str) -> Network:
    """The network of a linear map onto m bits. Each output adds its shallowest wires first."""
    uses, gates, depths = _packed(images, m), list[Gate](), [0] * len(images)
    known: dict[Gate, int] = {}
    if is_shared := sharing != NONE and _can_share(images):
        slack = None if sharing == AREA else int(sharing.partition("+")[2] or 0)
        uses = _share(uses, gates, depths, slack)
    outputs = []
    for column in _bits(uses).T[:m]:
        heapify(wires := [(depths[wire], wire) for wire in np.flatnonzero(column).tolist()])
        while len(wires) > 1:
            (_, i), (depth, j) = heappop(wires), heappop(wires)
            if not (is_shared and (i, j) in known):
                known[i, j] = len(depths)
                gates.append((i, j))
                depths.append(depth + 1)
            heappush(wires, (depth + 1, known[i, j]))
        outputs.append(wires[0][1])
    return Network(gates, outputs, max(depths))


def _share(packed: Array, gates: list[Gate], depths: list[int], slack: int | None) -> Array:
    """Paar's method (1997): the pair of wires that most outputs add becomes a new wire.

    Adds to `gates` and `depths`, and gives the outputs that still add each wire. Wires of depths
    d fit a tree of depth D if the 2^d add up to at most 2^D (Kraft). So an output takes a new wire
    only if it has room for it, with D at most `slack` above the least that the map allows.
    """
    uses, fan_in = packed.T.copy(), _fan_in(packed).astype(np.int64)
    room = (1 << (int(fan_in.max()) - 1).bit_length() + (slack or 0)) - fan_in
    levels = np.zeros(len(packed), np.int64)  # the depths, or zeros if they do not matter
    # No wire's best overlap with an older one ever grows, so a stale figure is an upper bound.
    counts = np.bitwise_count(packed).sum(axis=1).tolist()
    heapify(queue := [(-count, i) for i, count in enumerate(counts) if i and count > 1])
    while queue:
        bound, i = heappop(queue)
        costs = np.abs((1 << np.arange(levels.max() + 1)) - (1 << levels[i]))
        willing = np.packbits(room >= costs[:, None], axis=1, bitorder="little").view("<u8")
        common = uses[:, :i] & (willing & uses[:, i]).T[:, levels[:i]]
        overlaps = np.bitwise_count(common).sum(axis=0, dtype=np.uint16)
        if (best := int(overlaps[j := int(overlaps.argmax())])) < 2:
            continue
        heappush(queue, (-best, i))
        if best == -bound:
            if (new := len(depths)) == uses.shape[1]:
                uses, levels = (np.hstack([x, np.zeros_like(x)]) for x in (uses, levels))
            uses[:, new] = common[:, j]
            uses[:, [i, j]] ^= uses[:, new, None]
            room -= costs[levels[j]] * _bits(uses[None, :, new].copy())[0].astype(np.int64)
            gates.append((j, i))
            depths.append(max(depths[i], depths[j]) + 1)
            levels[new] = 0 if slack is None else depths[new]
            heappush(queue, (-best, new))
    return uses.T[: len(depths)].copy()


def _can_share(images: Sequence[int]) -> bool:
    return sum(image.bit_count() for image in images) <= MOST_SHARED


def _fan_in(packed: Array) -> Array:
    counts: Array = _bits(packed).sum(axis=0, dtype=np.uint16)
    return counts


def _packed(images: Sequence[int], m: int) -> Array:
    size = (m + 63) // 64 * 8
    data = b"".join([image.to_bytes(size, "little") for image in images])
    return np.frombuffer(data, "<u8").reshape(len(images), -1)


def _bits(packed: Array) -> Array:
    return np.unpackbits(packed.view(np.uint8), axis=1, bitorder="little")
