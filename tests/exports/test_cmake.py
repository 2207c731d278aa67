import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

CALLER = Path(__file__).with_name("cmake_caller.c")
EXPECTED = "c1 c00000000000005a\n"

pytestmark = pytest.mark.skipif(
    not (shutil.which("cmake") and shutil.which("pkg-config")), reason="needs cmake and pkg-config"
)


def run(*command, **environment):
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, env=os.environ | environment
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def build(source, folder, *options):
    run("cmake", "-S", source, "-B", folder, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *options)
    run("cmake", "--build", folder)
    return folder


def consumer(folder, lines):
    folder.mkdir()
    shutil.copy(CALLER, folder)
    head = "cmake_minimum_required(VERSION 3.16)\nproject(app C)\n"
    (folder / "CMakeLists.txt").write_text(f"{head}add_executable(app {CALLER.name})\n{lines}")
    return folder


def kernel_flags(folder):
    commands = json.loads((folder / "compile_commands.json").read_text())
    return next(c["command"] for c in commands if c["file"].endswith("_pclmul.c")).split()


@pytest.fixture(scope="module")
def project(exported, tmp_path_factory):
    """`test` is a target name that CMake reserves, and `m` is a system library."""
    folder = tmp_path_factory.mktemp("specs")
    for name, polynomial in [("test", "8,4,3,1"), ("m", "64,4,3,1")]:
        (folder / f"{name}.toml").write_text(f'name="{name}"\nfield.polynomial="{polynomial}"')
    return exported("cmake", folder / "test.toml", folder / "m.toml")


@pytest.mark.parametrize("shared", ["ON", pytest.param("OFF", marks=pytest.mark.sweep)])
def test_an_installed_tree_serves_cmake_and_pkg_config_after_a_move(project, tmp_path, shared):
    built = build(project, tmp_path / "build", f"-DBUILD_SHARED_LIBS={shared}")
    assert "0 tests failed out of 2" in run("ctest", "--test-dir", built)
    assert {"-O2", "-fPIC"} <= set(kernel_flags(built))
    assert not [flag for flag in kernel_flags(built) if flag.startswith("-m")]
    run("cmake", "--install", built, "--prefix", tmp_path / "first")
    shutil.rmtree(built)
    moved = (tmp_path / "first").rename(tmp_path / "moved here")
    (library,) = moved.rglob("libfieldsmith_m" + (".so" if shared == "ON" else ".a"))

    lines = """find_package(fieldsmith_test REQUIRED)
        find_package(fieldsmith_m 0.1 REQUIRED)
        target_link_libraries(app fieldsmith::test fieldsmith::m)"""
    source = consumer(tmp_path / "app", lines)
    assert run(build(source, source / "build", f"-DCMAKE_PREFIX_PATH={moved}") / "app") == EXPECTED

    query = ["pkg-config", "--cflags", "--libs", "fieldsmith_test", "fieldsmith_m"]
    flags = shlex.split(run(*query, PKG_CONFIG_PATH=str(library.parent / "pkgconfig")))
    run("cc", CALLER, *flags, "-o", tmp_path / "plain")
    assert run(tmp_path / "plain", LD_LIBRARY_PATH=str(library.parent)) == EXPECTED


def test_a_subdirectory_is_static_and_optimised_in_a_debug_build(project, tmp_path):
    lines = f"""add_subdirectory("{project}" kernels)
        target_link_libraries(app fieldsmith::test fieldsmith::m)"""
    source = consumer(tmp_path / "app", lines)
    built = build(source, source / "build", "-DCMAKE_BUILD_TYPE=Debug")
    assert run(built / "app") == EXPECTED
    assert {"-O2", "-fPIC"} <= set(kernel_flags(built))
    assert (built / "kernels/libfieldsmith_m.a").exists()
    assert not list(built.glob("kernels/*selftest"))


@pytest.mark.sweep
def test_a_curve_with_threads_installs_its_worker(exported, tmp_path):
    project = exported("cmake", "K-163", targets=(), threads="on")
    built = build(project, tmp_path / "build")
    assert "0 tests failed out of 1" in run("ctest", "--test-dir", built)
    run("cmake", "--install", built, "--prefix", tmp_path / "root")
    lines = "find_package(fieldsmith_k163 REQUIRED)\ntarget_link_libraries(app fieldsmith::k163)"
    source = consumer(tmp_path / "app", lines)
    (source / CALLER.name).write_text("""#include <k163_threads.h>
        int main(void) {
            k163_worker worker;
            if (!k163_worker_start(&worker)) return 1;
            k163_worker_stop(&worker);
        }""")
    run(build(source, source / "build", f"-DCMAKE_PREFIX_PATH={tmp_path / 'root'}") / "app")
    assert "-pthread" in next((tmp_path / "root").rglob("*.pc")).read_text()


@pytest.mark.sweep
def test_an_extension_field(exported, tmp_path):
    folder = build(exported("cmake", "babybear4", targets=("portable",)), tmp_path / "build")
    assert "100% tests passed" in run("ctest", "--test-dir", folder, "--no-tests=error")
