"""The manual's examples, taken from its Markdown, and its links and coverage."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from importlib.util import find_spec
from pathlib import Path

import pytest
from typer.main import get_command

import fieldsmith
from fieldsmith import _commands, _display, cli
from fieldsmith.generator.exports import KINDS, kind_named
from fieldsmith.generator.families import every_option
from fieldsmith.generator.library.declarations import DECLARATIONS
from fieldsmith.generator.library.profile import Profile, identity, read_profile
from fieldsmith.generator.library.variant import Variant
from fieldsmith.generator.spec import read_spec
from fieldsmith.generator.targets import TARGETS
from fieldsmith.harness.cases.vector_file import read_vector_files
from fieldsmith.harness.toolchain.compiler import find_toolchain
from fieldsmith.harness.toolchain.sources import generate

ROOT = Path(__file__).parents[1]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text("utf-8")
    for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")))
}
REFERENCE = {page: text for page, text in PAGES.items() if "tutorials/" not in page}
FENCE = re.compile(r"^```(\w*)\n(.*?)^```\n", re.DOTALL | re.MULTILINE)
COMMAND = re.compile(r'(?:CC="(?P<cc>[^"]*)" )?(?:\.venv/bin/)?fieldsmith (?P<words>.*)')
PLACEHOLDER = re.compile(r"\b(SPEC|KIND|DEGREE|BITS)\b")
SUBCOMMANDS = get_command(_commands.app).commands
SECT239K1 = "-----BEGIN EC PARAMETERS-----\nBgUrgQQAAw==\n-----END EC PARAMETERS-----\n"


def blocks(page, language):
    return [text for found, text in FENCE.findall(PAGES[page]) if found == language]


def examples(language, pages=PAGES):
    return [
        pytest.param(text, id=f"{page}-{number}")
        for page in pages
        for number, text in enumerate(blocks(page, language), 1)
    ]


def prose(page):
    return FENCE.sub("", PAGES[page])


def code_spans(page):
    return [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", prose(page))]


def shell_lines(page):
    return "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()


def commands(page):
    """Its whole `fieldsmith` command lines, those of blocks first."""
    found = filter(None, map(COMMAND.fullmatch, [*shell_lines(page), *code_spans(page)]))
    bare = SUBCOMMANDS.keys() - {"list"}
    return [m for m in found if not PLACEHOLDER.search(m["words"]) and m["words"] not in bare]


def words_of(command):
    return shlex.split(command["words"], comments=True)


def shell(script, **environment):
    done = subprocess.run(
        ["bash", "-ec", script], env=os.environ | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr


def write(folder, files):
    for name, text in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(text)


def need(*programs):
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"needs {program}")


def need_tools_of(command):
    """Those that the manual says a command needs beyond a compiler."""
    if re.search("peachpy|export go", command["words"]):
        try:
            fieldsmith.generate("AES", targets="peachpy")
        except fieldsmith.InputError as error:
            pytest.skip(str(error))


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def readers_files():
    """The files that the commands take for granted."""
    write(".", {"my-curve.pem": SECT239K1, "KeyPair.rsp": blocks("docs/evidence.md", "rsp")[0]})


# Examples


def test_no_block_is_of_a_kind_that_nothing_here_reads():
    everywhere = {"text", "sh", "python", "toml", "json", "rsp"}
    on_one_page = {"c": "README", "cpp": "cryptopp", "go": "go", "rust": "rust"}
    for page, text in REFERENCE.items():
        own = {language for language, stem in on_one_page.items() if stem == Path(page).stem}
        own |= {"c"} if Path(page).stem == "header" else set()
        own |= {"cmake"} if Path(page).stem in ("cmake", "cryptopp") else set()
        assert {language for language, _ in FENCE.findall(text)} <= everywhere | own, page


@pytest.mark.parametrize("text", examples("python", [p for p in PAGES if "drop-ins/" not in p]))
def test_python(text):
    exec(text, {})
    assert not os.listdir()


@pytest.mark.parametrize("text", examples("toml"))
def test_toml_is_a_spec(text):
    write(".", {"spec.toml": text})
    spec = Variant.of(read_spec("spec.toml")).spec
    assert bool(spec.curve) == ("curve" in tomllib.loads(text))


@pytest.mark.parametrize("text", examples("json"))
def test_json_is_a_profile_or_a_spec(text):
    write(".", {"example.json": text})
    if "targets" in json.loads(text):
        read_profile(Path("example.json")).check(read_spec("AES"))
    else:
        Variant.of(read_spec("example.json"))


def test_the_known_answers_are_read(readers_files):
    assert len(read_vector_files([Path("KeyPair.rsp")])[0].cases) == 1


AGREEMENT = """
#include <string.h>

int main(void)
{
    const uint8_t a[K283_SCALAR_BYTES] = {0, 1, 2, 3}, b[K283_SCALAR_BYTES] = {0, 4, 5, 6};
    uint8_t public_a[K283_POINT_BYTES], public_b[K283_POINT_BYTES];
    uint8_t ab[K283_FE_BYTES] = {0}, ba[K283_FE_BYTES] = {1};
    size_t a_len = k283_public_key(public_a, a, 1), b_len = k283_public_key(public_b, b, 0);
    if (!agree(ab, a, public_b, b_len) || !agree(ba, b, public_a, a_len))
        return 1;
    if (memcmp(ab, ba, sizeof ab))
        return 2;
    public_b[b_len - 1] ^= 1;
    return agree(ab, a, public_b, b_len);
}
"""


def test_the_c_of_the_readme_by_the_command_in_its_comment():
    need("cc")
    [example], toolchain = blocks("README.md", "c"), find_toolchain()
    files = fieldsmith.generate("K-283", targets="portable")
    objects = {f"{n}.o": toolchain.compile(n, files, "-O1") for n in files if n.endswith(".c")}
    write(".", {"app.c": example + AGREEMENT, "out/k283/k283.h": files["k283.h"]})
    shutil.copy(toolchain.static_library("libk283.a", objects), "out/k283/libk283.a")
    shell(re.search(r"/\* (cc .*) \*/", example)[1] + "\n./a.out")


def test_the_self_test_without_python():
    need("cc")
    write(".", fieldsmith.generate("AES", targets="portable"))
    shell(blocks("docs/c-interface.md", "sh")[0])


# Commands


class LongWork(Exception):
    """Every slow command opens a progress bar once it has checked its arguments."""


@pytest.mark.parametrize(
    "command", [c for page in REFERENCE for c in commands(page)], ids=lambda c: c["words"][:60]
)
def test_a_command_up_to_its_long_work(command, readers_files, monkeypatch, capsys):
    need_tools_of(command)
    words, variants, variants_of = words_of(command), [], _commands.variants_of

    def stop(**_):
        raise LongWork

    def record(*arguments):
        variants.extend(variants_of(*arguments))
        return variants

    if "--profile" in words:
        tuned = {"avx2": {"choices": {}}}
        profile = Profile("", identity(read_spec(words[1])), tuned)
        write(".", {words[words.index("--profile") + 1]: profile.text})
    monkeypatch.setattr(_commands, "variants_of", record)
    if words[0] in ("generate", "show", "list", "--version"):
        assert cli.main(words) == 0, capsys.readouterr().err
        return
    monkeypatch.setattr(_display, "progress_bar", stop)
    with pytest.raises(LongWork):
        cli.main(words)
    if words[0] == "export" and words[1] != "verilog":
        kind_named(words[1]).check(variants)


@pytest.mark.sweep
@pytest.mark.parametrize("page", [page for page in REFERENCE if commands(page)])
def test_the_commands_of_a_page_in_full(page, readers_files, subtests):
    for command in commands(page):
        with subtests.test(command[0]):
            need_tools_of(command)
            compiler = {"CC": command["cc"]} if command["cc"] else {}
            if compiler:
                need(command["cc"].split()[0], "qemu-ppc", "powerpc-linux-gnu-ld")
            shell(shlex.join([sys.executable, "-m", "fieldsmith", *words_of(command)]), **compiler)


def test_every_command_and_make_target_that_is_named_exists():
    rules = set(re.findall(r"^(\w+):", (ROOT / "Makefile").read_text(), re.MULTILINE))
    for page in PAGES:
        for text in (*shell_lines(page), *code_spans(page)):
            if command := re.match(r"fieldsmith ([a-z]+)( |$)", text):
                assert command[1] in SUBCOMMANDS, page
            if rule := re.match(r"make ([a-z]+)\b", text):
                assert rule[1] in rules, page


# Drop-ins. The recipes for OpenSSL and RELIC need more than a project; tests/exports has them.

TINY_ECDH = """
#include "ecdh.h"
int main(void)
{
    uint8_t key[ECC_PRV_KEY_SIZE], point[ECC_PUB_KEY_SIZE];
    for (int i = 0; i < ECC_PRV_KEY_SIZE; i++)
        key[i] = 7;
    return CURVE_DEGREE != 283 || !ecdh_generate_keys(point, key);
}
"""


def follow(kind, then, **environment):
    """Runs the shell lines of a kind's page, with the project for one target and unvalidated."""
    page = f"docs/drop-ins/{kind}.md"
    export, *rest = shell_lines(page)
    specs = words_of(COMMAND.fullmatch(export))[2:]
    variants = [Variant.of(read_spec(spec), ["portable"]) for spec in specs]
    write(f"out/{kind}", kind_named(kind).files([generate(v, prove=False) for v in variants]))
    shell("\n".join([*rest, then]), **environment)


def cmake_project(kind, source):
    [lines] = blocks(f"docs/drop-ins/{kind}.md", "cmake")
    head = f"cmake_minimum_required(VERSION 3.16)\nproject(app)\nadd_executable(app {source})\n"
    return head + lines


@pytest.mark.sweep
def test_the_cmake_page(tmp_path):
    need("cmake", "pkg-config", "cc")
    app, installed = blocks("README.md", "c")[0] + AGREEMENT, tmp_path / ".local"
    project = cmake_project("cmake", "app.c")
    write(".", {"out/cmake/app.c": app, "app.c": app, "CMakeLists.txt": project})
    follow(
        "cmake",
        "./a.out; cd; cmake -B build; cmake --build build; build/app",
        HOME=str(tmp_path),
        CMAKE_PREFIX_PATH=str(installed),
        PKG_CONFIG_PATH=f"{installed}/lib/pkgconfig:{installed}/lib64/pkgconfig",
    )


@pytest.mark.sweep
def test_the_cryptopp_page():
    need("cmake", "c++")
    if not Path("/usr/include/cryptopp").is_dir():
        pytest.skip("needs Crypto++")
    head, body = blocks("docs/drop-ins/cryptopp.md", "cpp")[0].split("\n\n", 1)
    app = f"""
        #include <cryptopp/oids.h>
        #include <cryptopp/osrng.h>
        {head}
        int main() {{
            AutoSeededRandomPool random;
            ECDSA<EC2N, SHA256>::PrivateKey saved;
            saved.Initialize(random, ASN1::sect283k1());
            ByteQueue file;
            saved.Save(file);
            {body}
            return !dynamic_cast<const k283_cryptopp::Field *>(
                &key.GetGroupParameters().GetCurve().GetField());
        }}
    """
    write(".", {"app.cpp": app, "CMakeLists.txt": cmake_project("cryptopp", "app.cpp")})
    follow("cryptopp", "cmake -B build; cmake --build build; build/app")


@pytest.mark.sweep
def test_the_go_page():
    need("go")
    main = """
        func main() {
            a := append(make([]byte, k283.Size-1), 6)
            b := append(make([]byte, k283.Size-1), 3)
            if q, err := quotient(a, b); err != nil || q[k283.Size-1] != 2 {
                panic(q)
            }
        }
    """
    source = "package main\n" + blocks("docs/drop-ins/go.md", "go")[0] + main
    write(".", {"go.mod": "module app\n\ngo 1.19\n", "main.go": source})
    follow("go", "go run .")


@pytest.mark.sweep
def test_the_python_page(tmp_path):
    if not find_spec("cffi"):
        pytest.skip("needs cffi")
    write(".", {"app.py": blocks("docs/drop-ins/python.md", "python")[0]})
    follow(
        "python",
        "python app.py",
        PATH=f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        PYTHONPATH=str(tmp_path / "site"),
        PIP_TARGET=str(tmp_path / "site"),
        PIP_NO_DEPS="1",
        PIP_NO_BUILD_ISOLATION="0",  # which pip reads as "no isolation"
    )


@pytest.mark.sweep
def test_the_rust_page():
    need("cargo")
    package = '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n'
    write(".", {"Cargo.toml": package, "src/main.rs": blocks("docs/drop-ins/rust.md", "rust")[0]})
    follow("rust", "cargo run", CARGO_TARGET_DIR=os.path.abspath("target"), CARGO_BUILD_JOBS="1")


@pytest.mark.sweep
def test_the_tiny_ecdh_page():
    need("make", "cc")
    write(".", {"app.c": TINY_ECDH})
    follow("tiny-ecdh", "./a.out")


def test_the_conversion_of_a_tiny_ecdh_key():
    names = {"k": 0b1011, "order": 101}
    exec(*blocks("docs/drop-ins/tiny-ecdh.md", "python"), names)
    assert names["d"] == (1 - 2 - 8) % 101


# Links and coverage


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    text = re.sub(r"`[^`]*`", "", prose(page))
    return [link for link in re.findall(r"\]\(([^)]+)\)", text) if "://" not in link]


def destination(page, link):
    path = link.partition("#")[0]
    return os.path.normpath(Path(page).parent / path) if path else page


@pytest.mark.parametrize("page", PAGES)
def test_links_resolve(page):
    for link in links(page):
        target, anchor = destination(page, link), link.partition("#")[2]
        assert (ROOT / target).exists(), link
        assert not anchor or anchor in anchors(target), link


def test_every_page_is_in_a_table_of_pages():
    listed = {destination(p, link) for p in ("README.md", "docs/drop-ins.md") for link in links(p)}
    assert PAGES.keys() - listed == {"README.md"}


def named(*pages):
    spans = (span for page in pages for span in code_spans(f"docs/{page}.md"))
    return {word for span in spans for word in re.findall(r"[\w-]+", span)}


def test_every_choice_and_option_is_described():
    options = every_option()
    words = {o for each in options.values() for o in each if not o.isdecimal()}
    described = named("choices", "extension-fields", "normal-bases")
    assert not {*options, *words, "representation"} - described


def test_every_target_and_kind_of_export_is_described():
    assert not TARGETS.keys() - named("c-interface")
    assert not set(KINDS) - named("drop-ins")
    assert {Path(page).stem for page in PAGES if "drop-ins/" in page} == set(KINDS)


def test_the_commands_and_their_options_are_those_described():
    flags = {flag for c in SUBCOMMANDS.values() for p in c.params for flag in p.opts}
    described = named("usage", "tuning", "explore")
    assert not SUBCOMMANDS.keys() - described
    assert {word for word in described if word.startswith("--")} == {
        flag for flag in (*flags, "--help", "--version") if flag.startswith("--")
    }


def test_the_c_functions_are_those_described():
    threads = (ROOT / "generator/templates/threads.h.j2").read_text("utf-8")
    declared = {*DECLARATIONS, "generate_key", *re.findall(r"{{ p }}_(\w+)\(", threads)}
    spans = (s for page in PAGES if "drop-ins/" not in page for s in code_spans(page))
    assert {name for span in spans for name in re.findall(r"^P_(\w+)\(", span)} == declared


def test_the_python_names_and_environment_variables_are_described():
    assert not set(fieldsmith.__all__) - named("python")
    sources = [
        p for top in ("fieldsmith", "generator", "harness") for p in ROOT.glob(f"{top}/**/*")
    ]
    text = "".join(path.read_text("utf-8") for path in sources if path.suffix in (".py", ".j2"))
    read = set(re.findall(r'(?:environ\.get\(|environ\[|getenv\()"(FIELDSMITH_\w+)', text))
    assert "FIELDSMITH_CACHE" in read
    assert not read - named("usage")


def test_the_keys_of_a_manifest_are_described(capsys):
    assert cli.main(["generate", "AES", "--target", "portable", "--json"]) == 0
    assert not json.loads(capsys.readouterr().out).keys() - named("output")
