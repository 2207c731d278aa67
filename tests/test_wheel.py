import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

ROOT = Path(__file__).parents[1]
PACKAGES = ["fieldsmith", "generator", "harness", "params"]


def test_the_wheel_holds_every_source_file(tmp_path):
    source = tmp_path / "source"
    for package in PACKAGES:
        shutil.copytree(
            ROOT / package, source / package, True, shutil.ignore_patterns("__pycache__")
        )
    expected = {
        "fieldsmith/" + path.relative_to(source).as_posix().removeprefix("fieldsmith/")
        for path in source.rglob("*")
        if path.is_file()
    }
    for name in ("pyproject.toml", "LICENSE"):
        shutil.copy(ROOT / name, source)
    script = "from setuptools.build_meta import build_wheel; build_wheel('..')"
    subprocess.run([sys.executable, "-c", script], cwd=source, check=True, capture_output=True)
    [wheel] = tmp_path.glob("*.whl")
    with ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == expected
