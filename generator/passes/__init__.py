"""The pipeline of passes. Each takes a function and returns one that computes the same."""

from ..ir.builder import Builder
from ..ir.nodes import Function
from ..targets.target import Target
from .calls import plan_calls
from .dead_code import drop_dead_code
from .inlining import inline_formulas, unpack_points
from .lanes import deal_to_lanes
from .reductions import place_reductions
from .selection import fuse_xors, guard_secrets
from .staggering import stagger_loops
from .storage import assign_storage
from .verify import verify

# These turn elements into words. They run as each function is finished, so that it can be priced.
ON_ELEMENTS = (
    unpack_points,
    inline_formulas,
    unpack_points,
    drop_dead_code,
    deal_to_lanes,
    place_reductions,
    assign_storage,
)
# These run last, on each function that a target emits, and take that target too.
ON_WORDS = (stagger_loops, plan_calls, fuse_xors, guard_secrets, verify)


def finish(b: Builder, doc: str = "") -> Function:
    """Ends a recording, and lowers its elements and points to words."""
    function = b.finish(doc)
    for run in ON_ELEMENTS if function.has_elements else ():
        function = run(function)
    return drop_dead_code(function)


def fit(function: Function, target: Target) -> Function:
    """Adapts a function on words to a target, and verifies it."""
    for run in ON_WORDS:
        function = run(function, target)
    return function
