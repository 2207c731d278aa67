"""Runs the examples against their hosts, and prints each host's time over ours."""

import os
import re
import shutil
import subprocess
import sys
from argparse import ArgumentParser
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import measured
from pages import DOCS, fill, micro, table

from fieldsmith.harness.system.host import cores, cpu_name
from fieldsmith.harness.toolchain.compiler import CompileError, Toolchain, native_toolchain

EXAMPLES = DOCS.parent / "examples"
BUILD = DOCS.parent / "build" / "hosts"
NAMES = "isal", "gf-complete", "ghash", "polyval", "plonky3", "crrl", "galois"
NAMED_SPECS = {"crrl": ["GLS254"]}  # for an example that has no files of its own
# Debian's package, a header of it, and how to link it. Only libcrypto.a shows GHASH alone.
C_HOSTS = {
    "isal": ("libisal-dev", "isa-l/erasure_code.h", ["-lisal"]),
    "gf-complete": ("libgf-complete-dev", "gf_complete.h", ["-lgf_complete"]),
    "ghash": ("libssl-dev", "openssl/evp.h", ["-l:libcrypto.a", "-ldl", "-pthread"]),
}


class Missing(Exception):
    """The host is not installed."""


class Failed(Exception):
    """A step failed, or the results differ."""


class Row(NamedTuple):
    host: str
    loop: str
    target: str
    their_ns: float
    our_ns: float


def main(arguments: Sequence[str]) -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="EXAMPLE", help=f"of {', '.join(NAMES)}")
    parser.add_argument("--target", default="", help="build this one alone, which is quicker")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--check", action="store_true", help="compare results, and time nothing")
    mode.add_argument("--write", action="store_true", help="put the table into docs/arrays.md")
    options = parser.parse_args(arguments)
    if unknown := set(options.names) - set(NAMES):
        parser.error(f"no example is called {min(unknown)}")
    if options.write and options.names:
        parser.error("--write takes every example")
    rows = []
    for name in options.names or NAMES:
        try:
            rows += run(name, not options.check, options.target)
            print(f"{name}: the results agree", file=sys.stderr)
        except Missing as reason:
            if options.write or options.names:
                sys.exit(f"{name}: {reason}")
            print(f"{name}: skipped, because {reason}", file=sys.stderr)
        except (Failed, CompileError) as error:
            sys.exit(f"{name}: {error}")
    if rows:
        blocks = report(rows)
        print("\n\n".join(blocks))
        if options.write:
            fill(DOCS / "arrays.md", {"hosts": blocks})
            kept = [row._asdict() for row in rows]
            measured.record("hosts", cpu_name(), kept, DOCS / measured.FILE.name)


def report(rows: Sequence[Row]) -> list[str]:
    headings = "host", "loop", "target", "host, µs", "ours, µs", "host's time over ours"
    cells = (
        (host, loop, f"`{target}`", micro(theirs), micro(ours), f"{theirs / ours:.2f}")
        for host, loop, target, theirs, ours in rows
    )
    # The first two columns hold text.
    text = table(headings, cells).replace("| ---: | ---: |", "| --- | --- |", 1)
    return [f"{cpu_name()}; {compiler().version}.", text]


def run(name: str, timed: bool, target: str = "") -> list[Row]:
    """Raises unless the results are the host's."""
    if name == "galois":
        return galois(timed)
    program = crate if (EXAMPLES / name / "Cargo.toml").exists() else c_program
    command = program(name, timed, target)
    lines = (line.split("\t") for line in call(command, *["--time"] * timed).splitlines())
    return [Row(host, loop, used, float(a), float(b)) for host, loop, used, a, b in lines]


def c_program(name: str, timed: bool, target: str) -> Path:
    toolchain = compiler()
    package, header, libraries = C_HOSTS.get(name, ("libc6-dev", "stdio.h", []))
    probe = {"probe.c": f"#include <{header}>\nint main(void) {{ return 0; }}\n"}
    try:
        toolchain.link("probe", [toolchain.compile("probe.c", probe)], *libraries)
    except CompileError:
        raise Missing(f"{package} is not installed") from None
    files = generate(name, target)
    for path in "example.h", f"{name}/main.c":
        files[path] = (EXAMPLES / path).read_text("utf-8")
    return toolchain.link(name, list(objects(files, timed).values()), *libraries)


def crate(name: str, timed: bool, target: str) -> Path:
    manifest = "--locked", "--manifest-path", str(EXAMPLES / name / "Cargo.toml")
    if not shutil.which("cargo"):
        raise Missing("cargo is not installed")
    try:
        call("cargo", "fetch", *manifest)
    except Failed as error:
        raise Missing(f"cargo could not fetch its crates: {error}") from None
    folder = BUILD / ("timed" if timed else "checked") / name
    folder.mkdir(parents=True, exist_ok=True)
    members = objects(generate(name, target), timed)
    archive = compiler().static_library("libfields.a", members)
    copy = folder / "libfields.a"
    if not copy.exists() or copy.read_bytes() != archive.read_bytes():  # or cargo links again
        shutil.copyfile(archive, copy)
    # Plonky3 picks its packed types when it is compiled.
    variables = {"FIELDS": str(folder), "RUSTFLAGS": "-C target-cpu=native" * timed}
    options = *manifest, "--target-dir", str(folder / "cargo"), *["--release"] * timed
    call("cargo", "build", "--quiet", *options, **variables)
    return folder / "cargo" / ("release" if timed else "debug") / f"{name}-example"


def galois(timed: bool) -> list[Row]:
    if not find_spec("galois"):
        raise Missing("galois is not installed")
    text = call(sys.executable, EXAMPLES / "galois" / "compare.py", str(10**6 if timed else 1000))
    times = re.findall(r"(?m)^(GF\S+):.* galois ([\d.]+) ms, fieldsmith on (\w+) ([\d.]+) ms", text)
    if not times:
        raise Failed(f"no times in {text!r}")
    loop = "Products in {}, a million elements".format
    return [
        Row("galois", loop(field), target, float(theirs) * 1e6, float(ours) * 1e6)
        for field, theirs, target, ours in times
        if timed
    ]


def generate(name: str, target: str) -> dict[str, str]:
    """The C of the example's specs, by file name."""
    own = [str(path) for path in sorted((EXAMPLES / name).glob("*.toml")) if path.stem != "Cargo"]
    specs = own or NAMED_SPECS[name]
    only = ["--target", target] if target else []
    with TemporaryDirectory() as folder:
        call(sys.executable, "-m", "fieldsmith", "generate", *specs, *only, "--out", folder)
        return {path.name: path.read_text("utf-8") for path in Path(folder).glob("*/*.[ch]")}


def objects(files: Mapping[str, str], timed: bool) -> dict[str, Path]:
    """The cache keeps each one, so that only what has changed is compiled again."""
    toolchain, flags = compiler(), ["-I."] if timed else ["-I.", "-O0"]
    sources = sorted(name for name in files if name.endswith(".c"))
    with ThreadPoolExecutor(cores()) as pool:
        made = pool.map(lambda name: toolchain.compile(name, files, *flags), sources)
        return {path.name: path for path in made}


def compiler() -> Toolchain:
    return native_toolchain("the examples run on this machine")


def call(*command: str | Path, **variables: str) -> str:
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    if done.returncode:
        raise Failed(done.stderr.strip() or f"{command[0]} ended with status {done.returncode}")
    return done.stdout


if __name__ == "__main__":
    main(sys.argv[1:])
