"""A target: the operations of an instruction set and their spelling in C, read from TOML."""

from __future__ import annotations

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.resources import files
from statistics import fmean

from ..ir.nodes import Function, Node, Shape, Value, has_vectors, walk
from .cpu import Cpu, cpus, work_of

Spellings = dict[Shape, dict[str, str]]  # the template of each operation, by shape


def read_spellings(tables: dict[str, dict[str, str]]) -> Spellings:
    """From TOML, where a shape is written WORDSxBITS."""
    return {Shape(*map(int, key.split("x"))): ops for key, ops in tables.items()}


def merged(base: Spellings, own: Spellings) -> Spellings:
    return {shape: base.get(shape, {}) | own.get(shape, {}) for shape in base | own}


@dataclass(frozen=True)
class Extra:
    """A feature that the CPU needs only if the code has one of these operations."""

    ops: list[str]
    test: str  # an expression that may use what `supported` declares
    feature: str = ""  # for the `target` attribute
    words: int = 1  # in the narrowest register that needs it
    enabled: str = ""  # as a target's, where no macro is named after the feature


@dataclass(frozen=True, eq=False)
class Target:
    name: str = ""
    summary: str = ""
    lanes: int = 1  # words in its widest register
    multiplier_bits: int = 64  # of the integers that it multiplies in full
    machine: str = ""  # as QEMU names it; empty for plain C
    guard: str = ""  # the preprocessor condition under which its code compiles
    enabled: str = ""  # and the one under which it needs no `target` attribute
    headers: list[str] = field(default_factory=list)
    prelude: str = ""  # C that follows the headers, only where the target has its own file
    features: str = ""  # for the `target` attribute
    scalar_features: str = ""  # the same, for functions on integers alone
    emulated: bool = False  # whether SIMDe can stand in for the CPU
    assembly: bool = False  # whether the field's kernels are machine code of our own
    on_request: bool = False  # whether it is made only when it is named
    unreported_by_qemu: bool = False  # QEMU runs it, though `supported` may say no there
    encodings: dict[str, int] = field(default_factory=dict)  # of RISC-V operations new to Unicorn
    supported: str = ""  # statements that return 0 unless the CPU has `features`
    extras: tuple[Extra, ...] = ()
    helpers: str = ""
    spell: Spellings = field(default_factory=dict)
    integers_from: Target | None = None  # the one that it extends, if it adds vectors alone

    @staticmethod
    @cache
    def read(name: str) -> Target:
        data = tomllib.loads(files(__package__).joinpath(f"{name}.toml").read_text("utf-8"))
        base = Target.read(data.pop("extends")) if "extends" in data else Target()
        own = read_spellings(data.pop("spell"))
        spell = merged(base.spell, own)
        helpers = "\n".join(filter(None, (base.helpers, data.pop("helpers", ""))))
        helpers = data.pop("own_helpers", helpers)  # in place of the inherited ones
        data["prelude"] = "\n".join(filter(None, (base.prelude, data.get("prelude"))))
        data["extras"] = base.extras + tuple(Extra(**extra) for extra in data.get("extras", ()))
        like = base.scalar if all(shape.words > 1 for shape in own) else None
        return replace(base, name=name, spell=spell, helpers=helpers, integers_from=like, **data)

    @property
    def scalar(self) -> Target:
        """The target whose integer code it shares, so that such code is made only once."""
        return self.integers_from or self

    def serving(self, function: Function) -> Target:
        """The target to compile a function for: `scalar`, unless it uses vectors."""
        return self if has_vectors(function) else self.scalar

    def extras_for(self, functions: Iterable[Function]) -> list[Extra]:
        nodes = (node for function in functions for node in walk(function.body))
        used = {(node.op, node.shape.words) for node in nodes if isinstance(node, Value)}
        return [e for e in self.extras if any(op in e.ops and n >= e.words for op, n in used)]

    def attribute(self, extras: Iterable[Extra] | None = None) -> str:
        """The string for the compiler's `target` attribute; by default with every extra."""
        more = (extra.feature for extra in (self.extras if extras is None else extras))
        return ",".join(filter(None, (self.features, *more)))

    @property
    def limb_bits(self) -> int:
        """The widest limb of a long integer that leaves room to add up products."""
        return self.multiplier_bits - 4

    @property
    def has_clmul(self) -> bool:
        """Whether it multiplies without carries, in vectors or by the halves of a product."""
        return any("clmul" in ops or "clmul_low" in ops for ops in self.spell.values())

    def spellings(self, shape: Shape) -> dict[str, str]:
        return self.spell.get(shape, {})

    def has(self, op: str, shape: Shape) -> bool:
        return op in self.spellings(shape)

    @property
    def cpus(self) -> list[Cpu]:
        """The CPUs that pick this target at run time."""
        found = [cpu for cpu in cpus().values() if self.name in cpu.picks]
        assert found, f"no CPU in cpus.toml picks {self.name}"
        return found

    def cycles(self, body: list[Node]) -> float:
        """The modelled time, averaged over its CPUs. It is good for ranking, and no more."""
        work = work_of(body)
        return fmean(cpu.cycles(work) for cpu in self.cpus)

    def latency(self, body: list[Node]) -> float:
        return fmean(cpu.latency(body) for cpu in self.cpus)
