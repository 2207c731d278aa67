"""Generates a variant's C and proves its claims, giving plain data that workers can return."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from fieldsmith.generator.formulas import Formula
from fieldsmith.generator.ir.linearity import NotProved
from fieldsmith.generator.library.claims import Claim
from fieldsmith.generator.library.files import Library
from fieldsmith.generator.library.interface import Generated, interface_of
from fieldsmith.generator.library.variant import Variant
from fieldsmith.harness.evidence.basis import Kernel
from fieldsmith.harness.evidence.checks import Check


@dataclass(frozen=True)
class Sources(Generated):
    decisions: dict[str, dict[str, str]]  # by target
    kernels: dict[str, tuple[Kernel, ...]]  # by target
    proofs: tuple[Check, ...]
    lanes: dict[str, int]  # of a batch, by target


def generate(variant: Variant, prove: bool = True) -> Sources:
    library = Library(variant)
    decisions, kernels, proofs = {}, {}, []
    for target, backend in library.backends.items():
        decisions[target] = dict(backend.decisions)
        kernels[target] = tuple(
            Kernel(
                c.symbol, c.meaning, c.power, c.lanes, c.words, c.window, c.normal, c.ring, c.form
            )
            for c in backend.claims
        )
        if prove:
            found = [*_prove_formulas(backend.formulas), *_prove_claims(backend.claims)]
            proofs += [replace(check, target=target) for check in found]
    lanes = {target: backend.lanes for target, backend in library.backends.items()}
    interface = interface_of(variant, library.backends.values())
    return Sources(
        variant, interface, dict(library.files), decisions, kernels, tuple(proofs), lanes
    )


def _prove_formulas(formulas: Iterable[Formula]) -> list[Check]:
    from fieldsmith.generator.formulas import prover  # SymPy is slow to import

    names = []
    for formula in formulas:
        try:
            prover.prove(formula)
        except prover.FormulaError as error:
            return [Check("proof", "formulas", "failed", str(error))]
        names.append(formula.name)
    return [Check("proof", "formulas", "passed", ", ".join(sorted(names)))] if names else []


def _prove_claims(claims: Iterable[Claim]) -> list[Check]:
    name, proved, indexed = "kernels are (bi)linear", 0, []
    for claim in claims:
        if claim.window:
            indexed.append(claim.symbol)
            continue
        try:
            claim.prove()
        except NotProved as error:
            return [Check("proof", name, "failed", f"{claim.symbol}: {error}")]
        proved += 1
    checks = [Check("proof", name, "passed", f"{proved} kernels")] if proved else []
    if indexed:
        reason = "analysis cannot follow a table index; every entry is run instead"
        checks.append(Check("proof", "table kernels are linear", "skipped", reason))
    return checks
