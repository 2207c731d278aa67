import shutil
import subprocess
from pathlib import Path

import pytest

CALLER = Path(__file__).with_name("cryptopp_caller.cpp")
PROJECT = """
cmake_minimum_required(VERSION 3.18)
project(caller CXX)
add_subdirectory("${EXPORT}" export)
add_executable(caller "${CALLER}")
target_compile_options(caller PRIVATE -Wall -Wextra -Werror)
target_link_options(caller PRIVATE LINKER:--wrap=k163_fe_mul)
target_link_libraries(caller k163_cryptopp trinomial_cryptopp dense_cryptopp)
"""
FIELDS = {"trinomial": "z^127 + z^63 + 1", "dense": "z^8 + z^7 + z^6 + z^5 + z^4 + z^3 + 1"}


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)


@pytest.mark.parametrize("basis", ["normal", pytest.param("z^127+z+1", marks=pytest.mark.sweep)])
def test_fields_curves_and_keys_agree_with_the_stock_classes(basis, exported, tmp_path):
    if not (shutil.which("cmake") and shutil.which("c++")):
        pytest.skip("cmake or a C++ compiler is not installed")
    if run("c++", "-E", "-xc++", "-", input="#include <cryptopp/config.h>").returncode:
        pytest.skip("Crypto++ is not installed")
    for name, polynomial in FIELDS.items():
        # Bytes stay the field's own under either choice, so Crypto++ must see no difference.
        choice = f'representation = "{basis}"' if name == "trinomial" else 'layout = "packed"'
        spec = f'name = "{name}"\n[field]\npolynomial = "{polynomial}"\n[choices]\n{choice}'
        (tmp_path / f"{name}.toml").write_text(spec)
    folder = exported("cryptopp", "K-163", *(str(tmp_path / f"{name}.toml") for name in FIELDS))
    (tmp_path / "CMakeLists.txt").write_text(PROJECT)
    for command in (
        ("cmake", "-B", "build", f"-DEXPORT={folder}", f"-DCALLER={CALLER}"),
        ("cmake", "--build", "build"),
        ("build/caller",),
    ):
        done = run(*command, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
    assert done.stdout == "all agree\n"
