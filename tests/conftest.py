import gc
import os
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# With this set, each of the many programs that the tests start would compile the package afresh.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# On Linux, the workers then keep the memory of freed arrays, which is slow to map afresh.
os.environ.setdefault("MALLOC_TOP_PAD_", str(16 * 2**20))
os.environ.setdefault("MALLOC_MMAP_THRESHOLD_", str(32 * 2**20))

import pytest

# Collecting the tests makes a million lasting objects, which Python would walk again and again.
gc.set_threshold(50_000)


@pytest.fixture(scope="session", autouse=True)
def private_folders(tmp_path_factory):
    """Keep saves, caches and the files that tests write out of the real home and the checkout."""
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(home / "state"))
        patch.setenv("XDG_CACHE_HOME", str(home / "cache"))
        patch.chdir(tmp_path_factory.mktemp("work"))
        yield


@pytest.fixture(scope="module", autouse=True)
def lasting_objects():
    """What earlier files imported or cached is left out of every later garbage collection."""
    gc.collect()
    gc.freeze()


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """A folder to work in, with automatic saves and progress that no other test sees."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


@pytest.fixture
def real_data():
    """`real_data("penguins")` is that folder of STEPGRAD_DATA; the test skips if it is absent."""

    def find(name):
        root = os.environ.get("STEPGRAD_DATA")
        if not root or not (Path(root) / name).exists():
            pytest.skip(f"needs {name} in the folder that STEPGRAD_DATA names")
        return Path(root) / name

    return find
