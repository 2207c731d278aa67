"""Finds the functions that several targets spell alike, so that they are emitted once."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ..ir.nodes import Function, has_vectors, walk
from .backend import Backend


class Own(NamedTuple):
    """What stays in a target's file."""

    definitions: list[str]
    announced: list[Function]  # static functions that are called before they are defined


def share(backends: Sequence[Backend]) -> tuple[dict[str, Own], dict[tuple[str, ...], list[str]]]:
    """Each target's own part, and the shared definitions by the targets that have them."""
    holders = defaultdict[str, tuple[str, ...]](tuple)
    for backend in backends:
        for function, text in backend.listing.definitions.items():
            # A reader looks for a kernel in its target's file, even if another's is the same.
            if function.claim is None and not has_vectors(function):
                holders[text] += (backend.target.name,)
    shared = defaultdict(list)
    for text, targets in holders.items():
        if len(targets) > 1:
            shared[targets].append(text)
    places = {text: i for i, text in enumerate(t for texts in shared.values() for t in texts)}
    return {backend.target.name: _own(backend, places) for backend in backends}, shared


def _own(backend: Backend, places: dict[str, int]) -> Own:
    """The shared functions are defined last, so any that is called earlier needs a prototype."""
    texts, defined = backend.listing.definitions, set(backend.exported)
    announced: dict[Function, None] = {}
    for function in sorted(texts, key=lambda function: places.get(texts[function], -1)):
        callees = (node.attr for node in walk(function.body) if node.op == "call")
        announced |= {callee: None for callee in callees if callee not in defined}
        defined.add(function)
    return Own([text for text in texts.values() if text not in places], list(announced))


def declare(backends: Sequence[Backend]) -> list[str]:
    """The prototypes of the exported functions. One that every target has stands once."""
    holders = defaultdict[tuple[str, str], list[str]](list)
    for backend in backends:
        for function in backend.exported:
            result, _, rest = backend.emitter.prototype(function, function.name).partition(" ")
            holders[result, rest].append(f"INTERNAL {backend.emitter.prototype(function)};")
    common = [key for key, own in holders.items() if len(own) == len(backends)]
    others = (line for own in holders.values() if len(own) < len(backends) for line in own)
    return [*(f"IN_EACH({result}, {rest});" for result, rest in common), *others]
