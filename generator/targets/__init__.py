"""The instruction sets. Each is a TOML file of spellings and costs."""

from .target import Target

# Best first: run-time dispatch takes the first that the CPU supports.
TARGETS = {name: Target.read(name) for name in ("avx512", "pclmul", "portable")}
