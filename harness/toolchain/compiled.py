"""A variant's objects, and the libraries and test programs that are linked from them."""

from collections.abc import Sequence
from copy import copy
from functools import cached_property
from pathlib import Path

from fieldsmith.harness.execution import simde
from fieldsmith.harness.system.processes import complaint, run, side_by_side
from fieldsmith.harness.toolchain import programs
from fieldsmith.harness.toolchain.compiler import UNSANITIZED, CompileError, Toolchain
from fieldsmith.harness.toolchain.sources import Sources


class Compiled:
    """A variant's object files. The constructor and every method may raise CompileError."""

    def __init__(self, sources: Sources, toolchain: Toolchain, only: str = "") -> None:
        """If `only` names a target, the others are there to link with and are not optimised."""
        toolchain.check_suits(sources.variant.targets)
        self.sources, self.toolchain = sources, toolchain
        self.prefix, files = sources.variant.prefix, sources.files
        names = sorted((n for n in files if n.endswith(".c")), key=lambda n: -len(files[n]))
        idle = [t for t in sources.variant.target_names if only and t != only]
        flags = {f"{self.prefix}_{target}.c": ["-O0", UNSANITIZED] for target in idle}
        objects = side_by_side(lambda n: toolchain.compile(n, files, *flags.get(n, ())), names)
        self._objects = dict(sorted(zip(names, objects, strict=True)))

    def linked_by(self, toolchain: Toolchain) -> "Compiled":
        """The same objects, in programs that another toolchain links and runs."""
        other = copy(self)
        other.toolchain = toolchain
        return other

    def static_library(self) -> Path:
        members = {f"{name[:-2]}.o": path for name, path in self._objects.items()}
        return self.toolchain.static_library(f"lib{self.prefix}.a", members)

    def shared_library(self) -> Path:
        return self.toolchain.shared_library(f"lib{self.prefix}.so", [*self._objects.values()])

    def objects_for(self, target: str, emulated: bool = False) -> list[Path]:
        """The shipped objects, with the public functions bound to one target."""
        files, dispatch, own = self.sources.files, f"{self.prefix}.c", f"{self.prefix}_{target}.c"
        objects = [self.toolchain.compile(dispatch, files, f"-DFIELDSMITH_BACKEND_{target}")]
        if emulated:
            objects += simde.emulated_objects(self.toolchain, own, files)
        else:
            objects.append(self.object_of(target))
        return objects + [p for name, p in self._objects.items() if name not in (dispatch, own)]

    def object_of(self, target: str) -> Path:
        """A spare target is left out of the shipped objects, so it is compiled apart."""
        name = f"{self.prefix}_{target}.c"
        if target not in self.sources.variant.spare_targets:
            return self._objects[name]
        return self.toolchain.compile(name, self.sources.files, f"-DFIELDSMITH_BACKEND_{target}")

    def program(self, name: str, objects: Sequence[Path], *flags: str, **values: object) -> Path:
        """One of the harness's C templates, filled in with `values` and linked with `objects`."""
        return self.toolchain.program(name, [self.main_object(name, **values), *objects], *flags)

    def main_object(self, name: str, /, *flags: str, **values: object) -> Path:
        # No prefix has a hyphen, so these names never clash with generated ones.
        main, headers = f"harness-{name}.c", (f"{self.prefix}.h", f"{self.prefix}_threads.h")
        files = {
            main: programs.render(name, p=self.prefix, **values),
            **{f"harness-{file}": programs.source(file) for file in ("watchdog.h", "system.h")},
            **{file: text for file, text in self.sources.files.items() if file in headers},
        }
        bare = ["-DHARNESS_BARE"] if self.toolchain.is_bare else []
        return self.toolchain.compile(main, files, *flags, *bare)

    @property
    def supported(self) -> list[str]:
        """The targets that this CPU can run, best first."""
        return self._dispatch[:-1]

    @property
    def chosen(self) -> str:
        """The target that the shipped library picks on this CPU."""
        return self._dispatch[-1]

    @cached_property
    def _dispatch(self) -> list[str]:
        targets = [target.name for target in self.sources.variant.targets]
        outcome = run([self.program("dispatch", [*self._objects.values()], targets=targets)])
        if outcome.returncode or not outcome.stdout.split():
            raise CompileError(f"the check of the CPU {complaint(outcome)}")
        return outcome.stdout.decode(errors="replace").split()
