"""Vectorises a formula: its independent products run side by side, in the lanes of registers.

Every narrow place that the program writes stays in registers throughout. Wide ones are read and
written whole. Sums take no round of their own: they are made while operands move to their lanes.
"""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

from ..ir.elements import Element, Place
from ..ir.nodes import Effect, Function, Node, Value, walk
from ..ir.operations import OPERATIONS

Limbs = list[Value]  # with an element in each lane
Term = Any  # an element, a constant's value, or the slot of a place
SQUARE_COST = 0.5  # of a product


def deal_to_lanes(function: Function) -> Function:
    if function.side_by_side:
        assert all(node.op != "return" for node in walk(function.body)), "it would skip the stores"
        function.body = _Dealer(function).run(function.body)
    return function


class _Dealer:
    def __init__(self, function: Function) -> None:
        self.b, self.field = function.builder, function.side_by_side
        self.layout, self.words, lanes = self.field.layout, self.field.words, self.field.lanes
        changed = (n.args for n in walk(function.body) if n.op in ("write", "swap"))
        parts = (p for args in changed for a in args if isinstance(a, Place) for p in a.parts)
        by_slot = {_slot(part): part for part in parts if not self._is_wide(part)}
        self.places = dict(sorted(by_slot.items()))
        slots = list(self.places)
        self.cuts = [slots[i : i + lanes] for i in range(0, len(slots), lanes)]
        self.homes: dict[Term, tuple[Limbs, int]] = {}
        self.same: dict[Any, Any] = {}  # the terms that a read or a coordinate stands for
        self.products: dict[Term, tuple[Term, Term]] = {}
        self.written: dict[Term, Term] = {}
        self.held: dict[Term, Term] = {}
        self.sums: dict[Term, tuple[Limbs, int]] = {}  # that this block has made
        self.swapped: dict[Value, tuple[Value, dict[int, int]]] = {}  # a mask, and a limb's lanes
        self.owes_swap = False

    def run(self, body: list[Node]) -> list[Node]:
        b = self.b
        with b.recording() as nodes:
            for slot, place in self.places.items():
                self.homes[slot] = self.layout.load_shared(b, place, self.words), 0
            self.registers = [[b.variable("state", x) for x in self._route(c)] for c in self.cuts]
            nodes += self._block(body)
            for cut, variables in zip(self.cuts, self.registers, strict=True):
                limbs = [variable.get() for variable in variables]
                self.layout.store_lanes(b, [self.places[slot] for slot in cut], self.words, limbs)
        return nodes

    def _block(self, body: list[Any]) -> list[Node]:
        with self.b.recording() as nodes:
            for node in body:
                if isinstance(node, Effect) and node.body:
                    self._flush()
                    node.body = self._block(node.body)
                if OPERATIONS[node.op].span == "elements":
                    self._note(node)
                else:
                    nodes.append(node)
            self._flush()
        self.sums = {}
        return nodes

    def _note(self, node: Any) -> None:
        args = [self.same.get(arg, arg) for arg in node.args]
        if node.op == "read":
            terms = [self._read(part) for part in args[0].parts]
            self.same[node] = terms if node.type.names else terms[0]
        elif node.op == "part":
            self.same[node] = args[0][node.attr]
        elif node.op == "lane":
            self.homes[node] = args[0], node.attr
        elif node.op == "lanes":
            self.same[node] = args
        elif node.op == "constant":
            self.same[node] = self._constant(node.attr)
        elif node.op == "plus":
            node.args = tuple(args)
        elif node.op in ("times", "square", "scaled"):
            self.products[node] = args[0], self._constant(node.attr) if node.attr else args[-1]
        elif node.op == "write" and self._is_wide(args[0]):
            self._flush()
            self.field.write(self.b, args[0], self._route(args[1]))
        elif node.op == "write":
            terms = args[1] if args[0].type.names else args[1:]
            self.written |= zip(map(_slot, args[0].parts), terms, strict=True)
        else:
            assert node.op == "swap", f"{node.op} cannot be dealt to lanes"
            self._swap(*args)

    def _constant(self, value: int) -> int:
        self.homes[value] = self.layout.constant(self.b, self.field.held(value), self.words), 0
        return value

    def _is_wide(self, place: Place) -> bool:
        return place.type.ring is self.field

    def _read(self, place: Place) -> Term:
        if self._is_wide(place):
            return self.field.read(self.b, place)
        if (slot := _slot(place)) in self.written:
            return self.written[slot]
        if slot not in self.places:
            self.homes[place] = self.layout.load_shared(self.b, place, self.words), 0
            return place
        return self._current()[slot]

    def _current(self) -> dict[Term, Term]:
        """A term for what the registers hold now, by slot."""
        if not self.held:
            for cut, variables in zip(self.cuts, self.registers, strict=True):
                limbs = [variable.get() for variable in variables]
                for lane, slot in enumerate(cut):
                    self.held[slot] = term = object()
                    self.homes[term] = limbs, lane
        return self.held

    def _swap(self, first: Place, second: Place, mask: Value) -> None:
        self._flush()
        pairs = [*zip(map(_slot, first.parts), map(_slot, second.parts), strict=True)]
        other, now = dict(pairs) | {y: x for x, y in pairs}, self._current()
        if len(self.cuts) == 1:
            # Within one register it costs no time: the picks that follow choose their indexes.
            [cut], self.held, self.owes_swap = self.cuts, {}, True
            exchange = {cut.index(x): cut.index(y) for x, y in other.items()}
            limbs, _ = self.homes[self._current()[cut[0]]]
            self.swapped |= dict.fromkeys(limbs, (mask, exchange))
            return
        swapped = (self._route([now[other.get(slot, slot)] for slot in cut]) for cut in self.cuts)
        kept = (self._route([now[slot] for slot in cut]) for cut in self.cuts)
        both = zip(swapped, kept, strict=True)
        self._set([[mask.choose(*pair) for pair in zip(x, y, strict=True)] for x, y in both])

    def _flush(self) -> None:
        """Makes the products so far, and brings the registers up to date."""
        for batch in _cheapest_rounds(self.products, set(self.homes), self.field.lanes):
            terms = self._placed(batch)
            left, right = zip(*(self.products.get(t, (None, None)) for t in terms), strict=True)
            x = self._route(left)
            limbs = self.field.product(x, x if left == right else self._route(right))
            self.homes |= {t: (limbs, j) for j, t in enumerate(terms) if t is not None}
        if self.written or self.owes_swap:
            wanted = self._current() | self.written
            self._set([self._route([wanted[slot] for slot in cut]) for cut in self.cuts])
        self.products, self.written, self.held, self.owes_swap = {}, {}, {}, False

    def _set(self, values: list[Limbs]) -> None:
        for variables, limbs in zip(self.registers, values, strict=True):
            for variable, limb in zip(variables, limbs, strict=True):
                variable.set(limb)
        self.held = {}

    def _route(self, terms: Sequence[Term]) -> Limbs:
        """Gathers one term into each lane. None stands where any value will do."""
        padded = [*terms, *[None] * (self.field.lanes - len(terms))]
        sums = [None if term is None else self._sources(term) for term in padded]
        routed = [
            self.layout.routed([_limb(each, i) for each in sums], self._pick)
            for i in range(self.layout.limb_count(self.words))
        ]
        # A sum that has been made is one pick from now on.
        self.sums |= {t: (routed, j) for j, t in enumerate(terms) if len(sums[j] or ()) > 1}
        return routed

    def _pick(self, limb: Value, lanes: Sequence[int | None]) -> Value:
        index = self.layout.indexes(self.b, lanes)
        if limb in self.swapped:
            mask, other = self.swapped[limb]
            exchanged = [j if j is None else other.get(j, j) for j in lanes]
            index = mask.choose(self.layout.indexes(self.b, exchanged), index)
        return limb.apply("pick", index)

    def _sources(self, term: Term) -> list[tuple[Limbs, int]]:
        if home := self.homes.get(term) or self.sums.get(term):
            return [home]
        return [source for operand in term.args for source in self._sources(operand)]

    def _placed(self, batch: list[Term]) -> list[Term]:
        """Each product in the lane where it is wanted, or else where an operand of it is."""
        every = range(self.field.lanes)
        lanes: list[Term] = [None for _ in every]
        for term in batch:
            near = (j for operand in self.products[term] for _, j in self._sources(operand)[::-1])
            lanes[next(j for j in (*self._wanted(term), *near, *every) if lanes[j] is None)] = term
        return lanes

    def _wanted(self, term: Term) -> list[int]:
        """The lanes of the places that a term ends up in, itself or through a later product."""
        places = (cut.index(s) for cut in self.cuts for s in cut if self.written.get(s) is term)
        users = (user for user, pair in self.products.items() if any(x is term for x in pair))
        return [*places, *(j for user in users for j in self._wanted(user))]


def _limb(sources: list[tuple[Limbs, int]] | None, i: int) -> list[tuple[Value, int]] | None:
    return None if sources is None else [(limbs[i], lane) for limbs, lane in sources]


def _slot(place: Place) -> tuple[str, int]:
    assert place.index is None, "lanes cannot be indexed"
    return place.buffer.name, place.offset


def _addends(term: Term) -> list[Term]:
    if isinstance(term, Element) and term.op == "plus":
        return [addend for operand in term.args for addend in _addends(operand)]
    return [term]


def _cheapest_rounds(
    products: Mapping[Term, tuple[Term, Term]], inputs: set[Term], lanes: int
) -> list[list[Term]]:
    """Groups the products into rounds. It tries each of the first eight as squares only."""

    def rounds(squares_only: Sequence[bool]) -> list[list[Term]]:
        done, batches = set(inputs), []
        for only in (*squares_only, *[False] * len(products)):
            ready = [
                term
                for term, (x, y) in products.items()
                if term not in done
                and {*_addends(x), *_addends(y)} <= done
                and (x is y or not only)
            ]
            batches.append(sorted(ready, key=lambda term: term.op == "square")[:lanes])
            done.update(batches[-1])
        return [batch for batch in batches if batch]

    def cost(batches: list[list[Term]]) -> float:
        return sum(SQUARE_COST if all(t.op == "square" for t in batch) else 1 for batch in batches)

    return min(map(rounds, product((True, False), repeat=min(len(products), 8))), key=cost)
