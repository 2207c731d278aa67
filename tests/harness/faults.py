"""Plants faults in generated C."""

import re
from dataclasses import replace


def edited(sources, name, pattern, replacement):
    text, count = re.subn(pattern, replacement, sources.files[name], count=1, flags=re.DOTALL)
    assert count
    return replace(sources, files={**sources.files, name: text})
