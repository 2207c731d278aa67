"""What the linear maps of a field cost in two-input XOR gates."""

from heapq import heapify, heappop, heappush

import numpy as np

from ..algebra import gf2, linear
from ..algebra.many import Array

MOST_SHARED = 100_000  # ones in a matrix; sharing takes seconds from there on


def unshared_costs(modulus: int) -> dict[str, int]:
    """Each output bit has a tree of its own."""
    m, costs = gf2.degree(modulus), {}
    for name, images in (maps := matrices(modulus)).items():
        fan_in = _bits(_packed(images, m)).sum(axis=0, dtype=np.uint16)
        costs[f"{name}_xors"] = int(fan_in.sum()) - m
        costs[f"{name}_depth"] = (int(fan_in.max()) - 1).bit_length()
    trace = linear.trace_mask(modulus)
    return costs | {"sqrt_z_terms": maps["sqrt"][1].bit_count(), "trace_weight": trace.bit_count()}


def shared_costs(modulus: int) -> dict[str, int]:
    m, costs = gf2.degree(modulus), {}
    for name, images in matrices(modulus).items():
        if sum(image.bit_count() for image in images) > MOST_SHARED:
            continue
        gates, uses = share(images, m)
        depths = [0] * len(images)
        for i, j in gates:
            depths.append(max(depths[i], depths[j]) + 1)
        outputs = [np.flatnonzero(wires) for wires in _bits(uses).T]
        # Joining the shallowest pair first needs no more depth than Kraft's inequality asks.
        room = max(sum(1 << depths[wire] for wire in wires) for wires in outputs)
        costs[f"{name}_shared_xors"] = len(gates) + sum(map(len, outputs)) - m
        costs[f"{name}_shared_depth"] = (room - 1).bit_length()
    return costs


def matrices(modulus: int) -> dict[str, list[int]]:
    """The image of each input bit."""
    m = gf2.degree(modulus)

    def times_z(a: int, count: int) -> list[int]:
        return [a, *(a := a << 1 ^ modulus if a >> m - 1 else a << 1 for _ in range(count - 1))]

    powers, roots = times_z(1, 2 * m - 1), [0] * m
    roots[::2], roots[1::2] = powers[: (m + 1) // 2], times_z(root_of_z(modulus), m // 2)
    return {"square": powers[::2], "sqrt": roots, "reduce": powers}


def root_of_z(modulus: int) -> int:
    """The modulus is even^2 + z odd^2, which is 0 in the field."""
    field, digits = gf2.Residues(modulus), f"{modulus:b}"[::-1]
    even, odd = (int(digits[start::2][::-1], 2) for start in (0, 1))
    return field.multiply(even, field.invert(odd))


def share(images: list[int], m: int) -> tuple[list[tuple[int, int]], Array]:
    """Paar's method (1997): the pair of wires that most outputs add becomes a new wire.

    Gives each new wire's inputs, and the outputs that still add each wire, as packed bits.
    """
    uses, gates = _packed(images, m).T.copy(), list[tuple[int, int]]()
    # No wire's best overlap with an older one ever grows, so a stale figure is an upper bound.
    queue = [(-image.bit_count(), i) for i, image in enumerate(images) if i and image & image - 1]
    heapify(queue)
    while queue:
        bound, i = heappop(queue)
        overlaps = np.bitwise_count(uses[:, :i] & uses[:, i, None]).sum(axis=0, dtype=np.uint16)
        if (best := int(overlaps[j := int(overlaps.argmax())])) < 2:
            continue
        heappush(queue, (-best, i))
        if best == -bound:
            if (new := len(images) + len(gates)) == uses.shape[1]:
                uses = np.hstack([uses, np.zeros_like(uses)])
            uses[:, new] = uses[:, i] & uses[:, j]
            uses[:, i] ^= uses[:, new]
            uses[:, j] ^= uses[:, new]
            gates.append((i, j))
            heappush(queue, (-best, new))
    return gates, uses.T[: len(images) + len(gates)].copy()


def _packed(images: list[int], m: int) -> Array:
    size = (m + 63) // 64 * 8
    data = b"".join([image.to_bytes(size, "little") for image in images])
    return np.frombuffer(data, "<u8").reshape(len(images), -1)


def _bits(packed: Array) -> Array:
    return np.unpackbits(packed.view(np.uint8), axis=1, bitorder="little")
