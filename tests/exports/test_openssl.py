"""The provider, under the stock `openssl` command and a caller of the EVP interface."""

import os
import re
import shlex
import shutil
import subprocess
from collections import Counter
from functools import cache
from pathlib import Path

import pytest
from asn1crypto.algos import DSASignature

from fieldsmith.generator.errors import InputError
from fieldsmith.generator.exports import kind_named
from fieldsmith.generator.library.variant import Variant
from fieldsmith.generator.spec import read_spec
from fieldsmith.harness import export as exporting
from fieldsmith.harness.output.provider import ProviderBuilder, libcrypto_flags
from fieldsmith.harness.toolchain.compiler import CompileError, find_toolchain
from fieldsmith.harness.toolchain.sources import generate

KIND = kind_named("openssl")
# The folders of more installations to test, each with bin/openssl and lib/pkgconfig.
OTHERS = os.environ.get("FIELDSMITH_OTHER_OPENSSL", "").split(os.pathsep)
ONLY_NAMED_CURVES = "defined OPENSSL_NO_EC_EXPLICIT_CURVES"
ODD_NAME = "a \"b\" 'c' $d #e \\f é"


class OpenSSL:
    """The stock command, in a folder, under one configuration."""

    def __init__(self, folder, configuration=None):
        self.folder, self.configuration = folder, configuration
        self.environment = {**os.environ, "FIELDSMITH_TRACE": "1"}
        self.environment.pop("OPENSSL_CONF", None)
        if configuration:
            self.environment["OPENSSL_CONF"] = str(configuration)

    def start(self, command, program="openssl"):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        arguments = [program, *shlex.split(command)]
        return subprocess.Popen(arguments, cwd=self.folder, env=self.environment, **pipes)

    def finish(self, process, served, succeeds=True, text=b""):
        """Asserts that the kernels served exactly the operations in `served`."""
        try:
            out, err = process.communicate(text, timeout=120)
        finally:
            process.kill()
        assert (process.returncode == 0) == succeeds, err.decode()
        self.counts = Counter(re.findall(r"^fieldsmith: \w+ (\w+)$", err.decode(), re.MULTILINE))
        assert set(self.counts) == set(served.split()), "the kernels served other operations"
        return out

    def __call__(self, command, served="", succeeds=True):
        return self.finish(self.start(command), served, succeeds)


@pytest.fixture(scope="module", params=["system", *OTHERS])
def installation(request):
    """Selects an OpenSSL, as its user would."""
    if not request.param:
        pytest.skip("FIELDSMITH_OTHER_OPENSSL is not set")
    with pytest.MonkeyPatch.context() as patch:
        if request.param != "system":
            folder = Path(request.param).resolve()
            assert shutil.which("pkg-config") and (folder / "bin/openssl").exists()
            patch.setenv("PATH", str(folder / "bin"), prepend=os.pathsep)
            patch.setenv("PKG_CONFIG_PATH", str(folder / "lib/pkgconfig"))
        yield


@pytest.fixture(scope="module")
def builder(installation):
    if not shutil.which("openssl"):
        pytest.skip("openssl is not installed")
    try:
        return ProviderBuilder(find_toolchain())
    except InputError as error:
        pytest.skip(str(error))


def holds(condition):
    """Whether the preprocessor finds so in the headers of the OpenSSL under test."""
    source = f"#include <openssl/crypto.h>\n#if !({condition})\n#error\n#endif\nint unused;\n"
    try:
        return bool(find_toolchain().compile("a.c", {"a.c": source}, *libcrypto_flags()[0]))
    except CompileError as error:
        assert "#error" in str(error)
        return False


def needs(major, minor):
    if not holds(f"OPENSSL_VERSION_PREREQ({major}, {minor})"):
        pytest.skip(f"needs OpenSSL {major}.{minor}")


@cache
def k283():
    return generate(Variant.of(read_spec("K-283"), ["pclmul"]), prove=False)


@pytest.fixture(scope="module")
def project(builder, tmp_path_factory):
    sources = k283()
    texts = KIND.files([sources])
    folder = tmp_path_factory.mktemp("openssl") / f"{ODD_NAME}\n"
    folder.mkdir()
    (folder / "configure.c").write_text(texts["configure.c"])
    for name, data in builder.files(texts, [sources.files], folder).items():
        (folder / name).write_bytes(data)
    return folder


@pytest.fixture
def ours(project, tmp_path):
    return OpenSSL(tmp_path, project / "openssl.cnf")


@pytest.fixture
def stock(builder, tmp_path):
    (tmp_path / "message").write_bytes(b"a message")
    return OpenSSL(tmp_path)


def exercise(ours, stock, source, served):
    """Every operation on the keys that `genpkey SOURCE` makes, each checked by the stock code."""

    def run(command, operations):
        return ours(command, operations if served else "")

    run(f"genpkey {source} -out a.pem", "generate")
    stock(f"genpkey {source} -out b.pem")
    assert len(stock("pkey -in a.pem -pubout")) == len(stock("pkey -in b.pem -pubout"))
    for key in "ab":
        stock(f"pkey -in {key}.pem -check -pubout -out {key}.pub")
    run("pkey -in b.pem -check -noout", "validate")
    secret = run("pkeyutl -derive -inkey a.pem -peerkey b.pub", "validate derive")
    assert secret == stock("pkeyutl -derive -inkey b.pem -peerkey a.pub")
    run("dgst -sha256 -sign a.pem -out a.sig message", "sign")
    stock("dgst -sha256 -verify a.pub -signature a.sig message")
    stock("dgst -sign b.pem -out b.sig message")
    run("dgst -verify b.pub -signature b.sig message", "verify")
    ours("dgst -verify a.pub -signature b.sig message", "verify" * served, succeeds=False)


@pytest.mark.parametrize(
    ("options", "served"),
    [
        ("group:sect283k1", True),
        ("group:K-283 -pkeyopt ec_param_enc:explicit", True),
        ("group:sect283k1 -pkeyopt point-format:compressed", True),
        ("group:K-283 -pkeyopt ec_param_enc:explicit -pkeyopt point-format:compressed", True),
        ("group:sect283r1", False),  # the same field
        ("group:P-256", False),
    ],
)
def test_the_command_generates_derives_signs_and_verifies(ours, stock, options, served):
    exercise(ours, stock, f"-algorithm EC -pkeyopt {options}", served)


def test_the_proof_fails_when_the_kernels_do_not_run(project, stock, tmp_path):
    """Loaded but not preferred, the provider is passed over in silence."""
    text = (
        (project / "openssl.cnf").read_text().replace("?provider=fieldsmith", "?provider=default")
    )
    (tmp_path / "idle.cnf").write_text(text)
    idle = OpenSSL(tmp_path, tmp_path / "idle.cnf")
    assert b"k283 on pclmul" in idle("list -providers -verbose")
    with pytest.raises(AssertionError, match="the kernels served"):
        exercise(idle, stock, "-algorithm EC -pkeyopt group:sect283k1", served=True)


@pytest.mark.parametrize(
    ("algorithms", "has_md5"),
    [("", True), ("default_properties = fips=yes", False), ("fips_mode = yes", False)],
)
def test_the_policy_of_the_system_still_holds(algorithms, has_md5, builder, project, stock):
    (system := stock.folder / "system.cnf").write_text(
        f"""openssl_conf = own_init
        [own_init]
        ssl_conf = own_tls
        alg_section = own_algorithms
        [own_tls]
        system_default = own_ciphers
        [own_ciphers]
        CipherString = AES128-SHA256
        [own_algorithms]
        {algorithms}
        """
    )
    configure = builder.configurer({"configure.c": (project / "configure.c").read_text()})
    text = subprocess.check_output([configure, project / "fieldsmith.so", system])
    (stock.folder / "ours.cnf").write_bytes(text)
    ours = OpenSSL(stock.folder, stock.folder / "ours.cnf")
    ours("md5 message", succeeds=has_md5)
    if has_md5:
        assert ours("ciphers -s -tls1_2") == b"AES128-SHA256\n"
        ours("genpkey -algorithm EC -pkeyopt group:sect283k1", "generate")


def test_another_generator_is_another_curve(ours, stock, tmp_path):
    curve = read_spec("K-283").curve
    der = stock("ecparam -name sect283k1 -param_enc explicit -outform DER")
    negated = der.replace(curve.gy.to_bytes(36), (curve.gx ^ curve.gy).to_bytes(36))
    assert negated != der
    (tmp_path / "curve.der").write_bytes(negated)
    reading = "ecparam -inform DER -in curve.der -out curve.pem"
    if holds(ONLY_NAMED_CURVES):
        stock(reading, succeeds=False)
        ours(reading, succeeds=False)
    else:
        stock(reading)
        exercise(ours, stock, "-paramfile curve.pem", served=False)


def test_key_files_read_and_write_as_stock(ours, stock):
    ours("ecparam -name sect283k1 -genkey -noout -out key.pem", "generate")
    stock("ec -in key.pem -conv_form compressed -param_enc explicit -out odd.pem")
    stock("ec -in key.pem -no_public -out bare.pem")
    ours("pkey -in key.pem -aes128 -passout pass:word -out locked.pem")
    for name in ("key.pem", "odd.pem", "bare.pem", "locked.pem -passin pass:word"):
        for command in ("pkey -text", "ec -pubout -conv_form hybrid -outform DER"):
            assert ours(f"{command} -in {name}") == stock(f"{command} -in {name}")
        ours(f"dgst -sign {name} message", "sign")


def certify(openssl, key="ec -pkeyopt group:sect283k1", served="generate sign"):
    openssl(f"req -x509 -newkey {key} -nodes -keyout key.pem -subj /CN=a -out cert.pem", served)


def test_certificates_and_cms(ours, stock):
    certify(ours)
    stock("verify -check_ss_sig -CAfile cert.pem cert.pem")
    ours("verify -check_ss_sig -CAfile cert.pem cert.pem", "verify")
    stock("req -x509 -key key.pem -subj /CN=a -out stock.pem")  # the system's settings still hold
    constraints = "x509 -noout -ext basicConstraints -in "
    assert stock(constraints + "cert.pem") == stock(constraints + "stock.pem")

    ours("cms -sign -in message -signer cert.pem -inkey key.pem -out signed", "sign")
    assert stock("cms -verify -in signed -CAfile cert.pem") == b"a message"
    seal, unseal = (
        "cms -encrypt -aes128 -in message -out sealed cert.pem",
        "cms -decrypt -in sealed",
    )
    ours(seal, "generate validate derive")
    assert stock(f"{unseal} -inkey key.pem") == b"a message"
    stock(seal)
    assert ours(f"{unseal} -inkey key.pem", "validate derive") == b"a message"


def test_rsa_still_works(ours, stock):
    certify(ours, "rsa:2048", served="")
    stock("verify -check_ss_sig -CAfile cert.pem cert.pem")
    ours("verify -check_ss_sig -CAfile cert.pem cert.pem")


def test_tls_has_the_groups_that_stock_has(ours, stock):
    needs(3, 5)
    for version in ("1_2", "1_3"):
        listing = f"list -all-tls-groups -tls{version}"
        assert b"P-256" in ours(listing) == stock(listing)


@pytest.mark.parametrize("side", ["server", "client"])
@pytest.mark.parametrize(
    ("curve", "group", "version"),
    [
        ("sect283k1", "sect283k1", "1_2"),
        ("prime256v1", "prime256v1", "1_3"),
        ("prime256v1", "SecP256r1MLKEM768", "1_3"),  # it makes EC keys of its own
    ],
)
def test_tls_with_a_stock_peer(ours, stock, side, curve, group, version):
    if group != curve:
        needs(3, 5)
    certify(stock, f"ec -pkeyopt group:{curve}", served="")
    server, client = (ours, stock) if side == "server" else (stock, ours)
    served = {"server": "", "client": ""}
    if group == "sect283k1":
        served[side] = "generate validate derive " + ("sign" if side == "server" else "verify")
    options = f"-tls{version} -groups {group}"
    listening = server.start(
        f"s_server {options} -accept 127.0.0.1:0 -naccept 1 -rev -key key.pem -cert cert.pem"
    )
    if group == "sect283k1" and holds("defined OPENSSL_NO_TLS_DEPRECATED_EC"):
        server.finish(listening, "", succeeds=False)
        return
    try:
        line = next(line for line in listening.stdout if line.startswith(b"ACCEPT"))
        address = line.split()[1].decode()
        talking = client.start(
            f"s_client {options} -connect {address} -CAfile cert.pem -verify_return_error -ign_eof"
        )
        out = client.finish(talking, served["client"], text=b"stressed\nCLOSE\n")
        server.finish(listening, served["server"])
    finally:
        listening.kill()
    assert b"desserts" in out
    assert re.search(f"(Temp Key: ECDH,|Negotiated TLS1.3 group:) {group}", out.decode())


@pytest.fixture(scope="module")
def caller(builder):
    toolchain, source = find_toolchain(), Path(__file__).with_name("openssl_caller.c")
    cflags, libs = libcrypto_flags()
    main = toolchain.compile(source.name, {source.name: source.read_text()}, "-O1", *cflags)
    return toolchain.link("caller", [main], "-pthread", *libs)


CASES = {
    "secrets": "validate derive",
    "outsider": "validate derive sign verify",
    "signatures": "sign verify",
    "damaged": "sign verify",
    "messages": "sign verify",
    "unknown": "",
    "encodings": "",
    "whole_algorithm": "",
    "threads": "validate derive sign verify",
}


def call(caller, ours, stock, group, case):
    arguments = shlex.join([str(ours.configuration), group, case])
    stock.finish(stock.start(arguments, program=caller), f"generate {CASES[case]}")


@pytest.mark.parametrize("case", CASES)
def test_the_evp_interface_agrees_with_stock(caller, ours, stock, case):
    if case == "whole_algorithm":
        needs(3, 4)
    call(caller, ours, stock, "sect283k1", case)
    if case == "secrets":  # no setting falls back: only the 12 questions of size do
        assert stock.counts["derive"] == 36


@pytest.mark.parametrize(
    ("spec", "reason"),
    [("z^233 + z^74 + 1", "needs a curve"), ("z^7 + z^5 + z^4 + z^3 + z^2 + z + 1", "pentanomial")],
)
def test_refuses_what_openssl_cannot_use(spec, reason, tmp_path):
    if reason == "pentanomial":
        text = f'name = "dense"\n[field]\npolynomial = "{spec}"\n[curve]\na = 1\nb = 1\n'
        (spec := tmp_path / "dense.toml").write_text(text)
    with pytest.raises(InputError, match=reason):
        KIND.check([Variant.of(read_spec(str(spec)))])


def test_missing_headers_are_reported_before_the_long_work(tmp_path, monkeypatch):
    (tmp_path / "openssl").mkdir()
    (tmp_path / "openssl/core_dispatch.h").write_text("#error not installed\n")
    monkeypatch.setenv("CC", shlex.join([*find_toolchain().command, f"-I{tmp_path}"]))
    monkeypatch.delattr(exporting, "examine")
    with pytest.raises(InputError, match="libssl-dev"):
        exporting.export(KIND, [Variant.of(read_spec("K-163"))], tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_export_builds_a_provider_for_a_curve_without_a_name(builder, stock, tmp_path):
    if holds(ONLY_NAMED_CURVES):
        pytest.skip("this OpenSSL refuses a curve without a name")
    (tmp_path / "toy.toml").write_text(
        'name = "toy"\n[field]\npolynomial = "z^97 + z^6 + 1"\n[curve]\na = 0\nb = 1\n'
    )
    spec = read_spec(str(tmp_path / "toy.toml"))
    manifest = exporting.export(KIND, [Variant.of(spec, ["pclmul"])], tmp_path / ODD_NAME)
    assert {"fieldsmith.so", "openssl.cnf", "Makefile"} <= manifest["files"].keys()
    curve, size = spec.curve, spec.field.byte_length
    base = curve.gx.to_bytes(size) + curve.gy.to_bytes(size)
    (tmp_path / "curve.txt").write_text(
        f"""asn1 = SEQUENCE:parameters
        [parameters]
        version = INTEGER:1
        field = SEQUENCE:field
        curve = SEQUENCE:curve
        base = FORMAT:HEX,OCTETSTRING:04{base.hex()}
        order = INTEGER:{curve.order}
        cofactor = INTEGER:{curve.cofactor}
        [field]
        type = OID:characteristic-two-field
        details = SEQUENCE:details
        [details]
        degree = INTEGER:97
        basis = OID:tpBasis
        middle = INTEGER:6
        [curve]
        a = FORMAT:HEX,OCTETSTRING:00
        b = FORMAT:HEX,OCTETSTRING:01
        """
    )
    stock("asn1parse -genconf curve.txt -out curve.der")
    stock("ecparam -inform DER -in curve.der -out curve.pem")
    ours = OpenSSL(tmp_path, tmp_path / ODD_NAME / "openssl/openssl.cnf")
    exercise(ours, stock, "-paramfile curve.pem", served=True)


@pytest.mark.sweep
def test_make_builds_a_provider_for_several_curves(exported, caller, stock, tmp_path):
    """Long DER, a general curve, an order shorter than an element, and a large cofactor."""
    groups = ["sect571k1", "sect163r2", "sect233k1", "c2pnb176v1"]
    folder = exported("openssl", *groups).rename(tmp_path / ODD_NAME)
    subprocess.run(["make", "-s"], cwd=folder, check=True)
    ours = OpenSSL(tmp_path, folder / "build/openssl.cnf")
    for group in groups:
        exercise(ours, stock, f"-algorithm EC -pkeyopt group:{group}", served=True)
        for case in sorted(CASES.keys() - {"whole_algorithm"}):
            call(caller, ours, stock, group, case)


def test_a_stuck_generator_does_not_repeat_the_nonce(ours, stock, tmp_path):
    body = "{ (void)library, (void)strength; __builtin_memset(out, 1, n); return 1; }"
    stuck = (
        f"int RAND_priv_bytes_ex(void *library, void *out, unsigned long n, int strength) {body}"
    )
    toolchain = find_toolchain()
    preload = toolchain.shared_library("stuck.so", [toolchain.compile("a.c", {"a.c": stuck})])
    stock("genpkey -algorithm EC -pkeyopt group:sect283k1 -out key.pem")
    ours.environment["LD_PRELOAD"] = str(preload)
    (tmp_path / "other").write_bytes(b"another message")
    first, again, other = (
        DSASignature.load(ours(f"dgst -sha256 -sign key.pem {name}", "sign"))["r"].native
        for name in ("message", "message", "other")
    )
    assert first == again != other
