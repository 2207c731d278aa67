"""Checks fieldsmith's arrays against galois's, and times the products of both.

pip install galois
python examples/galois/compare.py [ELEMENTS]
"""

import sys
from time import perf_counter

import galois
import numpy as np

import fieldsmith

LAPS = 15
FIELDS = [
    (8, "x^8 + x^4 + x^3 + x^2 + 1", np.uint8),
    (32, "x^32 + x^15 + x^9 + x^7 + x^4 + x^3 + 1", np.uint32),
]


def seconds(a, b):
    start = perf_counter()
    a * b
    return perf_counter() - start


def compare(degree, polynomial, dtype, count):
    # x generates both fields. Saying so spares galois a search.
    GF = galois.GF(2**degree, irreducible_poly=polynomial, primitive_element="x", verify=False)
    loaded = fieldsmith.load(polynomial)

    # Both libraries work on the same two buffers.
    buffers = np.random.default_rng(0).integers(0, 2**degree, (2, count), dtype)
    theirs = [GF(buffer, copy=False) for buffer in buffers]
    ours = [loaded.field.array(buffer, copy=False) for buffer in buffers]
    for expression in (lambda a, b: a * b, lambda a, b: a[7] * b - a):
        if not np.array_equal(np.asarray(expression(*ours)), np.asarray(expression(*theirs))):
            sys.exit(f"GF(2^{degree}): the results differ")

    # In turn, and the least of each, so that a busy machine favours neither.
    slow, fast = np.min([(seconds(*theirs), seconds(*ours)) for _ in range(LAPS)], axis=0)
    print(
        f"GF(2^{degree}): the same results. galois {slow * 1e3:.2f} ms, "
        f"fieldsmith on {loaded.backend} {fast * 1e3:.2f} ms: {slow / fast:.1f} times the speed"
    )


for field in FIELDS:
    compare(*field, count=int(sys.argv[1]) if sys.argv[1:] else 10**6)
