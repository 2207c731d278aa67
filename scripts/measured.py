"""What has been measured on each CPU. The manual's tables are written from this file alone."""

import json
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

from pages import DOCS

FILE = DOCS / "performance.json"
# A virtual machine hides the product's name, but not these numbers.
CORES = {
    "family 6, model 85": "Skylake-SP",
    "family 6, model 106": "Ice Lake",
    "family 6, model 143": "Sapphire Rapids",
    "family 6, model 207": "Emerald Rapids",
    "family 23, model 49": "Zen 2",
    "family 25, model 1": "Zen 3",
    "family 25, model 17": "Zen 4",
    "family 26, model 2": "Zen 5",
}


def read(section: str, file: Path = FILE) -> dict[str, Any]:
    """By CPU, in the order in which they were first measured."""
    return _sections(file).get(section, {})


def record(section: str, cpu: str, figures: object, file: Path = FILE) -> None:
    """Replaces what this CPU has in this section, and nothing else."""
    sections = _sections(file)
    sections.setdefault(section, {})[cpu] = figures
    text = json.dumps(sections, indent=1, ensure_ascii=False)
    # Each innermost object or array takes one line.
    text = re.sub(r"[{\[]\n[^{}\[\]]*[}\]]", lambda inner: re.sub(r"\n *", " ", inner[0]), text)
    file.write_text(text + "\n", "utf-8")


def short_name(cpu: str, cpus: Collection[str]) -> str:
    """That of its core, unless another of `cpus` has the same one."""
    for numbers, core in CORES.items():
        if [other for other in cpus if other.endswith(f"({numbers})")] == [cpu]:
            return core
    return cpu


def _sections(file: Path) -> dict[str, dict[str, Any]]:
    return json.loads(file.read_text("utf-8")) if file.exists() else {}
