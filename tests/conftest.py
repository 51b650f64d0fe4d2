import os
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest


@pytest.fixture(scope="session", autouse=True)
def private_folders(tmp_path_factory):
    """Keep saves, caches and the files that tests write out of the real home and the checkout."""
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(home / "state"))
        patch.setenv("XDG_CACHE_HOME", str(home / "cache"))
        patch.chdir(tmp_path_factory.mktemp("work"))
        yield


@pytest.fixture
def real_data():
    """`real_data("penguins")` is that folder of STEPGRAD_DATA; the test skips if it is absent."""

    def find(name):
        root = os.environ.get("STEPGRAD_DATA")
        if not root or not (Path(root) / name).exists():
            pytest.skip(f"needs {name} in the folder that STEPGRAD_DATA names")
        return Path(root) / name

    return find
