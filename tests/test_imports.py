"""Imports point one way. docs/architecture.md describes the layers that these tests hold."""

import ast
from functools import cache
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
# What each room of the generator may import, besides itself.
ROOMS = {
    "errors": "",
    "version": "",
    "algebra": "",
    "formulas": "",
    "ir": "algebra",
    "targets": "ir",
    "spec": "algebra errors",
    "choices": "algebra ir spec targets",
    "passes": "ir targets",
    "fields": "algebra choices formulas ir passes spec targets",
    "arrays": "algebra choices fields formulas ir passes spec",
    "curves": "algebra arrays choices fields formulas ir passes spec",
    "protocols": "choices curves ir passes targets",
    "families": "arrays choices curves errors fields formulas spec targets",
    "hardware": "algebra errors formulas spec",
    "printers": "errors fields hardware ir passes targets",
    "library": "algebra arrays choices curves errors families fields formulas ir passes printers "
    "protocols spec targets version",
    "explore": "algebra choices families fields hardware ir passes spec targets",
    "exports": "algebra choices errors fields hardware ir library printers spec targets version",
}
# The oracle takes a spec's numbers from the generator, and none of its arithmetic.
ORACLE_MAY_IMPORT = {"fieldsmith.generator.errors", "fieldsmith.generator.spec.model"}
IMPURE_MODULES = {"ctypes", "multiprocessing", "shutil", "socket", "subprocess", "tempfile"}
IMPURE_CALLS = {
    *("write_text", "write_bytes", "touch", "mkdir", "makedirs", "unlink", "rename", "rmdir"),
    *("system", "popen", "eval", "exec", "sympify"),
}


@cache
def trees():
    """Each module's package and syntax tree, by its name."""
    found = {}
    for folder in ("fieldsmith", "generator", "harness"):
        for path in (ROOT / folder).rglob("*.py"):
            parts = ["fieldsmith"] * (folder != "fieldsmith") + [*path.relative_to(ROOT).parts]
            package = ".".join(parts[:-1])
            name = package if path.stem == "__init__" else f"{package}.{path.stem}"
            found[name] = package, ast.parse(path.read_text("utf-8"))
    return found


def statements(body):
    """Those of functions too, but not those that only a type checker reads."""
    for node in body:
        if not (isinstance(node, ast.If) and getattr(node.test, "id", "") == "TYPE_CHECKING"):
            yield node
            for part in ("body", "orelse", "finalbody", "handlers", "cases"):
                yield from statements(getattr(node, part, ()))


@cache
def imports(module):
    (package, tree), found = trees()[module], set()
    for node in statements(tree.body):
        if isinstance(node, ast.Import):
            found.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            origin = resolve_name("." * node.level + (node.module or ""), package)
            members = (f"{origin}.{alias.name}" for alias in node.names)
            found.update(member if member in trees() else origin for member in members)
    return found


def within(package, names):
    return {name for name in names if f"{name}.".startswith(f"fieldsmith.{package}.")}


def ours(module):
    return imports(module) & trees().keys()


def test_no_cycles():
    assert len(trees()) > 100
    graph = {m: set(ours(m)) for m in trees()}
    TopologicalSorter(graph).prepare()
    TopologicalSorter({room: others.split() for room, others in ROOMS.items()}).prepare()


def test_rooms_of_the_generator():
    for module in within("generator", trees()) - {"fieldsmith.generator"}:
        room = module.split(".")[2]
        assert ours(module) == within("generator", ours(module)), module
        assert {name.split(".")[2] for name in ours(module)} <= {room, *ROOMS[room].split()}, module


@pytest.mark.parametrize(
    ("package", "branches"),
    [
        ("generator.fields", "binary extension normal"),
        ("generator.curves", "general gls koblitz odd"),
        ("harness", "explore tune"),
    ],
)
def test_shared_code_imports_none_of_its_branches(package, branches):
    own = {m for branch in branches.split() for m in within(f"{package}.{branch}", trees())}
    assert own
    for module in within(package, trees()) - own:
        assert not ours(module) & own, module


def test_nothing_imports_the_command_line():
    lower = within("generator", trees()) | within("harness", trees())
    for module in lower:
        assert ours(module) <= lower, module


def test_the_oracle_shares_no_arithmetic_with_the_generator():
    oracle = within("harness.oracle", trees())
    assert oracle
    for module in oracle:
        assert ours(module) <= oracle | ORACLE_MAY_IMPORT, module
        used = (n.attr for n in ast.walk(trees()[module][1]) if isinstance(n, ast.Attribute))
        assert "ring" not in used, module  # a spec's own arithmetic


def test_the_generator_runs_nothing_and_writes_nothing():
    for module in within("generator", trees()):
        assert not {name.split(".")[0] for name in imports(module)} & IMPURE_MODULES, module
        for call in (n for n in ast.walk(trees()[module][1]) if isinstance(n, ast.Call)):
            name = getattr(call.func, "attr", getattr(call.func, "id", ""))
            assert name not in IMPURE_CALLS, module
            if name == "open":
                given = [*call.args, *(keyword.value for keyword in call.keywords)]
                modes = (str(a.value) for a in given if isinstance(a, ast.Constant))
                assert not any(mode[:1] in ("w", "a", "x") or "+" in mode for mode in modes), module
