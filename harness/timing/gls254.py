"""Builds GLS254 from the Rust crate crrl, as the reference that curves are timed against."""

import shutil
import tomllib
from functools import cache
from pathlib import Path
from subprocess import TimeoutExpired
from typing import NamedTuple

from fieldsmith.harness.system.cache import cached
from fieldsmith.harness.system.host import cpu_flags, cpu_name
from fieldsmith.harness.system.processes import complaint, run
from fieldsmith.harness.toolchain import programs

# A network may drop packets without a word, and rustup's cargo may try to fetch a toolchain.
NETWORK_SECONDS, BUILD_SECONDS = 30, 300
# No other way to give rustc flags overrules the first of these.
SETTINGS = "CARGO_ENCODED_RUSTFLAGS=-Ctarget-cpu=native", "CARGO_NET_RETRY=0"
BUILD = "build", "--release", "--offline", "--target-dir", "target"


class Reference(NamedTuple):
    """The built library and its version, or else the reason why there is none."""

    library: str = ""  # what the timer loads
    version: str = ""
    obstacle: str = ""


class _Unavailable(Exception):
    pass


@cache  # so that a run of many specs waits for a dead network once
def reference() -> Reference:
    if not shutil.which("cargo"):
        return Reference(obstacle="cargo is not installed")
    manifest, source = programs.source("gls254.toml"), programs.source("gls254.rs")
    crrl = "crrl " + tomllib.loads(manifest)["dependencies"]["crrl"]["version"].lstrip("=")

    def make(path: Path) -> None:
        folder = path.parent
        (folder / "Cargo.toml").write_text(manifest, "utf-8")
        (folder / "gls254.rs").write_text(source, "utf-8")
        try:  # crates that were fetched before need no network
            _cargo(f"build {crrl}", BUILD_SECONDS, folder, *BUILD)
        except _Unavailable:
            _cargo(f"fetch {crrl}", NETWORK_SECONDS, folder, "fetch")
            _cargo(f"build {crrl}", BUILD_SECONDS, folder, *BUILD)
        built = folder.glob("target/**/release/libgls254.*")
        if not (libraries := [file for file in built if file.suffix in (".so", ".dylib")]):
            raise _Unavailable("cargo made no shared library")
        libraries[0].replace(path)

    try:
        cargo = _cargo("start", NETWORK_SECONDS, None, "--version")
        # The code suits this CPU alone, and machines may share a cache.
        inputs = manifest, source, SETTINGS, cargo, cpu_name(), sorted(cpu_flags())
        library = cached("gls254.so", inputs, make)
    except _Unavailable as error:
        return Reference(obstacle=str(error))
    return Reference(str(library), f"{crrl}, built by {cargo.partition(' (')[0]}")


def _cargo(purpose: str, seconds: float, folder: Path | None, *words: str) -> str:
    try:
        outcome = run(["env", *SETTINGS, "cargo", "--quiet", *words], cwd=folder, timeout=seconds)
    except TimeoutExpired:
        raise _Unavailable(f"cargo did not {purpose} within {seconds:g} seconds") from None
    if outcome.returncode:
        lines = complaint(outcome).splitlines()
        cause = next((line for line in lines if line.startswith("error")), lines[0])
        raise _Unavailable(f"cargo could not {purpose}: {cause.removeprefix('error: ')}")
    return outcome.stdout.decode(errors="replace").strip()
