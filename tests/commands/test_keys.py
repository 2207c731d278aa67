"""A private key that is given by mistake appears in no message and no file."""

import json
import random
import re
from base64 import b64encode, urlsafe_b64encode
from pathlib import Path

import pytest

from fieldsmith.cli import main
from fieldsmith.generator.spec.modulus import is_field

FILES = [
    "KEY",
    "d = KEY",
    "d = 'KEY'",
    "'KEY' = 1",
    "['KEY']\n['KEY']",
    "[field]\npolynomial = 'KEY'",
    "[field]\ncharacteristic = 'KEY'",
    "[field]\npolynomial = '283,12,7,5'\n[curve]\na = 0\nb = 1\norder = 'KEY'",
    '{"kty": "EC", "d": "KEY"}',
    '{"kind": "fieldsmith profile", "format": "KEY"}',
    "[K-163]\nd = KEY?\nQx = 1\nQy = 1",
    "[K-163]\nQx = 1\nQy = 1\nResult = ?KEY",
]


def spellings(key):
    text, number = b64encode(key).decode(), int.from_bytes(key)
    yield from (text, urlsafe_b64encode(key).decode().rstrip("="), str(number), hex(number))
    yield from (key.hex(), key.hex(":"), key.hex(" ", 4).upper(), ", ".join(map(hex, key)))
    yield f"-----BEGIN EC PRIVATE KEY-----\n{text}\n-----END EC PRIVATE KEY-----"


@pytest.mark.parametrize("size", [15, 21, 36])
def test_no_message_quotes_a_key(size, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    key = random.Random(size).randbytes(size)
    forms = (key.hex(), b64encode(key).decode(), str(int.from_bytes(key)))
    forms = [re.sub(r"[\W_]", "", form.lower()) for form in forms]
    pieces = {form[i : i + 8] for form in forms for i in range(len(form) - 7)}

    def check(*words):
        assert main([*words, "--json"]) == 2, words
        out, err = capsys.readouterr()
        said = re.sub(r"0x|[\W_]", "", (json.loads(out)["error"] + err).lower())
        assert not any(piece in said for piece in pieces) and err.count("z^") < 4, (words, err)

    for text in spellings(key):
        for spec in (text, f"d = {text}", f"priv:\n  {text}", json.dumps({"d": text})):
            check("show", spec)
        check("show", "AES", text)
        check("show", "AES", "--set", f"representation={text}")
        check("show", "AES", "--profile", text)
        for template in FILES:
            Path("file").write_text(template.replace("KEY", text))
            if template.startswith("[K"):
                check("build", "AES", "--vectors", "file")
            else:
                check("show", *(["AES", "--profile"] if "profile" in template else []), "file")


def test_a_key_that_happens_to_be_irreducible_is_not_generated(tmp_path, capsys):
    rng = random.Random(1)
    key = next(k for k in iter(lambda: rng.getrandbits(163), 0) if is_field(k)).to_bytes(21)
    for text in (key.hex(), key.hex(":")):
        assert main(["generate", text, "-o", str(tmp_path)]) == 2
    assert "may be a private key" in capsys.readouterr().err and not any(tmp_path.iterdir())


def test_pem_may_be_pasted_as_an_argument(capsys):
    pem = "-----BEGIN EC PARAMETERS-----\nBgUrgQQAEA==\n-----END EC PARAMETERS-----"
    assert main(["show", pem, "--json"]) == 0
    assert "sect283k1" in capsys.readouterr().out
