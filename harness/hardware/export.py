"""`export verilog`: validates the Verilog of some designs, and writes it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from statistics import mean
from tempfile import gettempdir
from typing import Any

from fieldsmith.generator.exports.verilog import NAME, Sources, readme
from fieldsmith.generator.hardware.design import Design
from fieldsmith.generator.version import VERSION
from fieldsmith.harness.evidence.checks import Check, Progress
from fieldsmith.harness.evidence.manifest import FORMAT, Manifest, digest, identity
from fieldsmith.harness.hardware import tools
from fieldsmith.harness.hardware.cases import RANDOM_SCALARS, field_cases, point_cases
from fieldsmith.harness.output import folders
from fieldsmith.harness.system.processes import side_by_side
from fieldsmith.harness.system.scratch import scratch_in


def export(designs: Sequence[Design], out: Path, progress: Progress) -> Manifest:
    """Returns the project's manifest. Writes nothing if a check failed."""
    folders.check_writable(out / NAME, {}, NAME)
    libraries, records, checks, texts = [], [], [], dict[str, str]()
    for done, design in enumerate(designs):
        progress(done, len(designs), f"validating {design.prefix}")
        libraries.append(sources := Sources(design))
        texts |= (own := files_of(sources))
        record, found = examine(sources, own)
        records.append(record)
        checks += [{"variant": design.prefix, **asdict(check)} for check in found]
    files = {
        name: text.encode() for name, text in (texts | {"README.md": readme(libraries)}).items()
    }
    manifest = {
        "format": FORMAT,
        "fieldsmith": VERSION,
        "export": NAME,
        "libraries": records,
        "files": {name: digest(data) for name, data in sorted(files.items())},
        "passed": all(check["status"] != "failed" for check in checks),
        "checks": checks,
    }
    if manifest["passed"]:
        folders.write(out, [(files, manifest)])
    return manifest


def files_of(sources: Sources, scalars: int = RANDOM_SCALARS) -> dict[str, str]:
    spec = sources.design.spec
    cases = {
        "field": field_cases(spec),
        "point": point_cases(spec, scalars) if sources.core else [],
    }
    return sources.rtl | sources.test_bench(cases)


def examine(
    sources: Sources, files: Mapping[str, str], scalars: int = RANDOM_SCALARS
) -> tuple[Manifest, list[Check]]:
    """Simulates, synthesises and lints a design. Cycle counts are means over random scalars."""
    design, rtl, sizes = sources.design, list(sources.rtl), dict[str, Any]()
    record: Manifest = {
        "prefix": design.prefix,
        "spec": identity(design.spec),
        "choices": asdict(design.options) | dict(design.settings),
        "cycles": None,
    }

    def simulated(folder: Path) -> str:
        simulator, cycles = tools.simulate(folder, sources.bench, rtl, design.spec.field.degree)
        if cycles:
            whole, loop = (round(mean(each), 1) for each in zip(*cycles[-scalars:], strict=True))
            record["cycles"] = {"whole": whole, "loop": loop, "scalars": scalars}
        return f"under {simulator}" + (f", with {len(cycles)} scalars" if cycles else "")

    def sized(name: str, folder: Path) -> str:
        [module] = (module for module in sources.modules.values() if module.name == name)
        sizes[name] = tools.size(folder, name, [f"rtl/{part.name}.v" for part in module.parts])
        memories = (memory for part in module.parts for memory in part.memories)
        sizes[name]["memory_bits"] = sum(memory.width * memory.depth for memory in memories)
        return "no latch, and no loop of logic"

    names = [module.name for module in sources.modules.values()]
    jobs: list[tuple[str, str, Callable[[Path], str | None]]] = [
        ("model", "simulation", simulated),
        *(("build", f"synthesis of {name}", partial(sized, name)) for name in reversed(names)),
        ("build", "lint", lambda folder: tools.lint(folder, rtl)),
    ]
    with scratch_in(Path(gettempdir())) as folder:
        (folder / "rtl").mkdir()
        for name, text in files.items():
            (folder / name).write_text(text, "utf-8")
        checks = side_by_side(lambda job: _checked(folder, *job), jobs)
    return record | {"modules": {name: sizes[name] for name in names if name in sizes}}, checks


def _checked(folder: Path, evidence: str, name: str, work: Callable[[Path], str | None]) -> Check:
    try:
        return Check(evidence, name, "passed", work(folder) or "")
    except tools.Failed as error:
        return Check(evidence, name, "failed", str(error))
    except tools.Skipped as reason:
        return Check(evidence, name, "skipped", str(reason))
