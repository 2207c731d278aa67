from dataclasses import replace

import pytest

from fieldsmith.generator.errors import InputError
from fieldsmith.generator.library.variant import Variant
from fieldsmith.generator.spec import read_spec
from fieldsmith.harness.build import build
from fieldsmith.harness.cases.vector_case import Case
from fieldsmith.harness.cases.vector_file import read_vector_files
from fieldsmith.harness.cases.vectors import check_used, vector_suite

X, Y = 0xCB5CA2738FE300AACFB00B42A77B828D8A5C41EB, 0x229C79E9AB85F90ACD3D5FA3A696664515EFEFA6B
KEY_PAIR = (
    f"# Key pairs\n[K-163]\n\n[B.4.2 Testing Candidates]\nN = 1\n\nd = 2\nQx = {X:x}\nQy = {Y:x}\n"
)


@pytest.fixture
def read(tmp_path):
    def write_and_read(text, encoding="utf-8"):
        (tmp_path / "keys.rsp").write_bytes(text.encode(encoding))
        return read_vector_files([tmp_path / "keys.rsp"])[0]

    return write_and_read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r", " \n\n"])
def test_files_as_people_save_them(read, encoding, newline):
    for text in (KEY_PAIR, KEY_PAIR.upper().strip()):
        assert read(text.replace("\n", newline), encoding).cases == (
            Case("k-163", "", {"d": 2, "qx": X, "qy": Y}),
        )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no test vectors"),
        (KEY_PAIR.replace("d = 2", "d = two"), "line 7: d is not a hexadecimal"),
        (KEY_PAIR.replace("d = 2", "d: 2"), "line 7: expected"),
        (KEY_PAIR + "d = 3\nQx = 1\n", "line 10: this case has no Qy"),
        (KEY_PAIR.replace("[K-163]", ""), "no heading"),
        ("[K-163]\nQx = 1\nQy = 1\nResult = perhaps", "line 4: the result must be P or F"),
    ],
)
def test_malformed_files(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_missing_file(tmp_path):
    with pytest.raises(InputError, match="cannot read"):
        read_vector_files([tmp_path / "absent.rsp"])[0]


@pytest.mark.parametrize(
    ("text", "spec", "reason"),
    [
        (KEY_PAIR, "K-233", "no case for k233"),
        (KEY_PAIR, "z^163 + z^7 + z^6 + z^3 + 1", "no case"),
        (KEY_PAIR + "Nonce = 00\n", "K-163", "not a kind of file that --vectors reads"),
    ],
)
def test_a_file_that_checks_nothing_is_refused(read, text, spec, reason, tmp_path, monkeypatch):
    read(text)
    monkeypatch.setenv("CC", "absent")  # it comes before the long work
    with pytest.raises(InputError, match=reason):
        build([Variant.of(read_spec(spec))], tmp_path, vectors=[tmp_path / "keys.rsp"])


def test_a_file_for_one_of_several_specs_is_skipped_for_the_others(read):
    check_used([file := read(KEY_PAIR)], [other := read_spec("AES"), read_spec("K-163")])
    check = vector_suite(file, other).run(driver=None)
    assert (check.status, check.detail) == ("skipped", "the file has no case for aes")


def test_a_failure_shows_the_public_key_and_never_the_private_one(read, tmp_path):
    spec, wrong = read_spec("sect113r1"), "1234abcd" * 3
    read(f"[sect113r1]\nd = {wrong}\nQx = {spec.curve.gx:x}\nQy = {spec.curve.gy:x}\n")
    [manifest] = build([Variant.of(spec, ["portable"])], tmp_path, vectors=[tmp_path / "keys.rsp"])
    [detail] = [check["detail"] for check in manifest["checks"] if check["status"] == "failed"]
    assert "input 1: not shown" in detail and f"{spec.curve.gx:x}" in detail
    assert wrong not in (tmp_path / "sect113r1/manifest.json").read_text()


def test_a_curve_is_found_by_its_parameters(read):
    renamed = replace(read_spec("K-163"), name="mine", aliases=())
    assert vector_suite(read(KEY_PAIR), renamed).count == 4


@pytest.mark.parametrize(
    ("heading", "r", "message"),
    [("K-163,MD9", "1", "no known hash"), ("K-163,SHA-1", "f" * 50, "too wide for k-163")],
)
def test_signature_cases_that_cannot_be_run(read, heading, r, message):
    file = read(f"[{heading}]\nMsg = 00\nQx = 1\nQy = 1\nR = {r}\nS = 1\nResult = P")
    with pytest.raises(InputError, match=message):
        vector_suite(file, read_spec("K-163"))
