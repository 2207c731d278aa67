"""Reads the field or curve that the user asked for, and checks it.

`read_spec` parses a name, a notation or a file into a `Draft`. `checking` then verifies the
mathematics, derives what was left out, and gives a `Spec`.
"""

from .catalogue import listing, named_specs
from .prefix import check_prefix
from .reader import read_spec

__all__ = ["check_prefix", "listing", "named_specs", "read_spec"]
