"""Checks that functions which take secrets leave no trace of them in registers or the stack."""

import struct
from collections.abc import Iterator
from functools import lru_cache
from itertools import cycle, islice, zip_longest
from pathlib import Path
from random import Random

from fieldsmith.harness.cases.keys import signature_of
from fieldsmith.harness.evidence.checks import Check
from fieldsmith.harness.oracle import MODELS_KEPT, Group
from fieldsmith.harness.system.processes import complaint, run

NAMES = "registers are cleared", "stack is wiped"
CONTROL = "planted"
TRIALS = (
    *("public_key", "ecdh", "ecdh_cofactor", "ecdsa_sign", "ecdsa_sign_with_nonce"),
    *("point_mul", "point_mul_base", "point_mul_batch", "point_to_bytes_batch", "wipe_stack"),
    *("scalar_add", "scalar_sub", "scalar_mul", "scalar_inv", "scalar_reduce"),
    *("private_key_from_seed", "generate_key"),
    CONTROL,
)
BATCH = 9  # scalars in a request
_SIZES = struct.Struct("<II")


def check_residue(driver: Path, group: Group, obstacle: str) -> list[Check]:
    """Compares what different secrets leave. `obstacle` is a reason to skip the check."""
    if obstacle:
        return [Check("timing", name, "skipped", obstacle) for name in NAMES]
    random, order = Random(0), group.curve.order
    k, other = random.randrange(1, order), random.randrange(1, order)
    # The first turn is not compared: the loader binds the C library's functions during it.
    secrets = k, k, order - k, other
    own = {"ecdsa_sign_with_nonce": _signing_alike(group, secrets)}
    requests = ((i, s) for i, trial in enumerate(TRIALS) for s in own.get(trial, secrets))
    outcome = run(
        [driver, "residue"], b"".join(bytes([i]) + group.scalars(s) * BATCH for i, s in requests)
    )
    if outcome.returncode:
        return [Check("timing", name, "failed", complaint(outcome)) for name in NAMES]
    images = _images(outcome.stdout)
    turns = {trial: list(islice(images, len(secrets)))[1:] for trial in TRIALS}
    return [
        _verdict(name, {trial: [image[part] for image in turns[trial]] for trial in TRIALS})
        for part, name in enumerate(NAMES)
    ]


@lru_cache(MODELS_KEPT)
def _signing_alike(group: Group, secrets: tuple[int, ...]) -> list[int]:
    """The secrets that sign as nonces. On a tiny curve some fail, and that is public."""
    digest = group.padded(group.generator)
    alike = [k for k in secrets if signature_of(group, k, (k, group.mul_base(k)), digest)[1]]
    return list(islice(cycle(alike or secrets), len(secrets)))


def _images(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Splits the driver's output into snapshots: the registers, and the stack from the top."""
    at = 0
    while at < len(data):
        registers, stack = _SIZES.unpack_from(data, at)
        middle = at + _SIZES.size + registers
        yield data[at + _SIZES.size : middle], data[middle : middle + stack][::-1]
        at = middle + stack


def _verdict(name: str, images: dict[str, list[bytes]]) -> Check:
    if not any(images[CONTROL]):
        return Check("timing", name, "skipped", "the check cannot read this machine's registers")
    left = {trial: _differing(each) for trial, each in images.items()}
    if not left.pop(CONTROL):
        return Check("timing", name, "failed", "the check missed a planted secret")
    if found := [f"{trial} leaves {n} bytes" for trial, n in left.items() if n]:
        return Check("timing", name, "failed", f"{', '.join(found)} that depend on the secret")
    return Check("timing", name, "passed", ", ".join(left))


def _differing(images: list[bytes]) -> int:
    if len(set(images)) == 1:
        return 0
    return sum(len(set(column)) > 1 for column in zip_longest(*images))
