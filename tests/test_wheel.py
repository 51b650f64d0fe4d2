"""The wheel holds every source and data file, and works away from the checkout."""

import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy
import pytest

ROOT = Path(__file__).parents[1]
FOLDERS = ("engine", "scenarios", "tui")


def test_the_wheel_is_whole_and_runs(tmp_path):
    pytest.importorskip("setuptools", "77", reason="builds the wheel with no download")
    source, installed = tmp_path / "source", tmp_path / "installed"
    for folder in FOLDERS:
        shutil.copytree(
            ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__")
        )
    expected = {
        f"stepgrad/{p.relative_to(source).as_posix()}" for p in source.rglob("*") if p.is_file()
    }
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if name.startswith("stepgrad/")} == expected
        wheel.extractall(installed)

    # -S leaves out the hook by which an editable install finds the checkout.
    code = f"""import sys
sys.path += [{str(installed)!r}, {str(Path(numpy.__file__).parents[1])!r}]
from stepgrad.tui import cli
assert cli.__file__.startswith({str(installed)!r})
sys.exit(cli.run(["replay", "xor", "--check"]) or cli.run(["train", "sarcasm", "--do", "next"]))"""
    subprocess.run([sys.executable, "-S", "-c", code], cwd=tmp_path, check=True)
