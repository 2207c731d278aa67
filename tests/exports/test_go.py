import os
import platform
import shutil
import subprocess
from random import Random

import pytest

from fieldsmith.generator.algebra.gf2 import Residues
from fieldsmith.generator.errors import InputError
from fieldsmith.generator.exports import kind_named
from fieldsmith.generator.library.variant import Variant
from fieldsmith.generator.printers.assembly.encoding import peachpy
from fieldsmith.generator.spec import read_spec

BOTH = ("peachpy", "portable")
# It imports little: compiling `testing` or `fmt` with a cold cache takes many seconds.
CALLER = """package main

import field "fieldsmith_aes_k283/k283"

func main() {
	a, _ := new(field.Element).SetBytes([]byte{%s})
	b, _ := new(field.Element).SetBytes([]byte{%s})
	x := new(field.Element).Invert(b)
	x.Sqrt(x.Add(x.Mul(x, a), b))
	print(field.Backend())
	for _, octet := range x.Bytes() {
		print(" ", octet)
	}
}
"""


@pytest.fixture
def tools():
    if not shutil.which("go"):
        pytest.skip("Go is not installed")
    try:
        peachpy()
    except InputError as error:
        pytest.skip(str(error))


def run(folder, *command, **variables):
    env = os.environ | {"CGO_ENABLED": "0", "GOFLAGS": "-buildvcs=false"} | variables
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def test_a_caller_gets_one_answer_on_every_cpu(tools, exported, tmp_path):
    folder = exported("go", "aes", "K-283", targets=BOTH)
    assert not [path for path in folder.rglob("*") if path.suffix in (".c", ".h")]
    assert run(folder, "gofmt", "-l", ".") == ""

    f, random = Residues(read_spec("K-283").field.modulus), Random(0)
    a, b = random.getrandbits(283), random.getrandbits(283)
    root = f.square(f.multiply(a, f.invert(b)) ^ b, 282)
    first, second, answer = (list(map(str, x.to_bytes(36))) for x in (a, b, root))
    (tmp_path / "main.go").write_text(CALLER % (", ".join(first), ", ".join(second)))
    module = "fieldsmith_aes_k283"
    run(tmp_path, "go", "mod", "init", "caller")
    run(tmp_path, "go", "mod", "edit", f"-require={module}@v0.0.0", f"-replace={module}={folder}")
    run(tmp_path, "go", "build")
    assert run(tmp_path, "./caller").split()[1:] == answer
    if platform.machine() != "x86_64" or not shutil.which("qemu-x86_64"):
        pytest.skip("other CPUs need qemu-x86_64")
    for cpu, backend in ("SandyBridge", "peachpy"), ("Westmere", "portable"):
        last_line = run(tmp_path, "qemu-x86_64", "-cpu", cpu, "./caller").splitlines()[-1]
        assert last_line.split() == [backend, *answer]


@pytest.mark.sweep
@pytest.mark.parametrize("targets", [BOTH, ("portable",)])
def test_fields_of_every_shape(tools, exported, targets):
    dense = "z^64 + z^63 + z^6 + z^3 + 1"
    specs = ["z^2 + z + 1", "aes", "gf2_64", dense, "ghash", "K-163", "B-233", "K-571", "sqrt1223"]
    folder = exported("go", *specs, targets=targets)
    assert run(folder, "gofmt", "-l", ".") == ""
    run(folder, "go", "vet", "./...")
    run(folder, "go", "test", "./...")
    run(folder, "go", "test", "-tags=purego", "./...")
    for system, machine in ("windows", "amd64"), ("darwin", "arm64"), ("linux", "386"):
        run(folder, "go", "build", "./...", GOOS=system, GOARCH=machine)


def test_pure_go_has_no_assembly(exported):
    folder = exported("go", "aes", targets=("portable",))
    names = {path.name for path in (folder / "aes").iterdir()}
    assert names == {"element.go", "element_test.go", "kernels.go"}


@pytest.mark.parametrize(
    ("targets", "choices", "prefix", "cause"),
    [
        (BOTH, {}, "func", "cannot name a Go package"),
        (BOTH, {}, "my_test", "cannot name a Go package"),
        (["avx2"], {}, None, "not avx2"),
        (BOTH, {"optimise": "size"}, None, "optimise=size"),
        (BOTH, {"multisquare": "table"}, None, "multisquare=table"),
        (BOTH, {"representation": "z^163 + z^57 + z^49 + z^29 + 1"}, None, "own basis"),
    ],
)
def test_refusals(targets, choices, prefix, cause):
    variant = Variant.of(read_spec("K-163"), targets, choices, prefix)
    with pytest.raises(InputError, match=cause):
        kind_named("go").check([variant])
