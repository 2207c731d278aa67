"""A curve that `find` found, through OpenSSL and two drop-ins, by the commands alone."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from fieldsmith.generator.spec import read_spec

SIGNER = """
from pathlib import Path
from fieldsmith_mine import PrivateKey

key = PrivateKey.from_pem(Path("key.pem").read_bytes())
key.public_key().verify(Path("provider.sig").read_bytes(), b"a message", "sha256")
Path("python.sig").write_bytes(key.sign(b"a message", "sha256"))
"""


def run(line, **environment):
    line = line.replace("python ", f"{shlex.quote(sys.executable)} ", line.startswith("python "))
    done = subprocess.run(
        shlex.split(line), env=os.environ | environment, capture_output=True, text=True, timeout=600
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done


@pytest.mark.sweep
@pytest.mark.skipif(not shutil.which("openssl"), reason="needs the openssl command")
def test_a_found_curve_signs_in_openssl_and_in_python(tmp_path, monkeypatch):
    pytest.importorskip("cffi")
    monkeypatch.chdir(tmp_path)
    found = json.loads(run("python -m fieldsmith find 163 --seed mine --json").stdout)
    Path("curve.pem").write_text(run(f"python -m fieldsmith show {found['file']} --pem").stdout)
    assert "ok" in run("openssl ecparam -in curve.pem -check -noout").stderr
    spec, again = read_spec(found["file"]), read_spec("curve.pem")
    assert (again.name, again.field, again.curve) == (spec.name, spec.field, spec.curve)

    for kind in ("openssl", "python"):
        run(f"python -m fieldsmith export {kind} {found['file']} --prefix mine --target portable")
    provider = {"OPENSSL_CONF": str(tmp_path / "out/openssl/openssl.cnf"), "FIELDSMITH_TRACE": "1"}
    Path("message").write_text("a message")
    generated = run("openssl genpkey -paramfile curve.pem -out key.pem", **provider)
    signed = run("openssl dgst -sha256 -sign key.pem -out provider.sig message", **provider)
    assert "mine generate" in generated.stderr and "mine sign" in signed.stderr

    flags = "--no-build-isolation --no-deps --no-index --no-compile --target site"
    run(f"python -m pip install {flags} ./out/python")
    Path("signer.py").write_text(SIGNER)
    run("python signer.py", PYTHONPATH="site")
    run("openssl pkey -in key.pem -check -pubout -out key.pub")
    for signature in ("provider.sig", "python.sig"):
        verified = run(f"openssl dgst -sha256 -verify key.pub -signature {signature} message")
        assert "Verified OK" in verified.stdout
