import os
import signal
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from fieldsmith.harness.system.host import collect_seldom


def pytest_configure(config):
    """One cold cache for the run, which its workers inherit, unless the caller names one."""
    # A shell starts a background job with Ctrl-C ignored, and some tests press it.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    collect_seldom()
    if not os.environ.get("FIELDSMITH_CACHE"):
        folder = TemporaryDirectory(prefix="fieldsmith-tests-")
        config.add_cleanup(folder.cleanup)
        os.environ["FIELDSMITH_CACHE"] = folder.name


def _folder(variable):
    if not os.environ.get(variable):
        pytest.skip(f"{variable} is not set")
    return Path(os.environ[variable])


@pytest.fixture(scope="session")
def vectors_folder():
    return _folder("FIELDSMITH_VECTORS")


@pytest.fixture(scope="session")
def facts_folder():
    return _folder("FIELDSMITH_FACTS")
