"""The instruction sets. Each is a TOML file of spellings and costs."""

from .target import Target

# Best first: run-time dispatch takes the first that the CPU supports.
_NAMES = "avx512", "avx2", "peachpy", "pclmul", "pmull", "zbc", "portable", "portable32"
TARGETS = {name: Target.read(name) for name in _NAMES}
DEFAULT_TARGETS = tuple(name for name, target in TARGETS.items() if not target.on_request)
