"""Follows each tutorial as its reader would, and compares what the program prints with the page."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PAGES = sorted(Path(__file__).parents[1].glob("docs/tutorials/*.md"))
BLOCK = re.compile(r"(?ms)(?:Save\sthis\sas\s`([^`]+)`[^`]*?)?^```(\w+)\n(.*?)^```\n")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_a_tutorial(page, tmp_path):
    *steps, (_, language, expected) = BLOCK.findall(page.read_text("utf-8"))
    assert language == "text"
    script = []
    for file, language, text in steps:
        if language == "sh":
            script.append(text)
        elif language != "text":
            assert file, f"the page does not say where to save its {language}"
            script.append(f"cat > {file} <<'END'\n{text}END\n")
    for program in "cc", "cargo", "iverilog", "openssl":
        if re.search(f"(?m)(^|\\| ){program} ", "".join(script)) and not shutil.which(program):
            pytest.skip(f"needs {program}")
    script[-1] = f"{{ {script[-1]} }} > {tmp_path}/printed"
    done = subprocess.run(
        ["bash", "-ec", "".join(script)],
        cwd=tmp_path,
        env=os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert (tmp_path / "printed").read_text() == expected
