"""The tests themselves are safe to run on Windows and macOS."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("platform", ["windows.Windows", "macos.MacOS"])
def test_saves_stay_in_the_tests_own_folder(platform, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setenv("HOME", str(tmp_path / "real"))
    code = f"""
import platformdirs, platformdirs.macos, platformdirs.windows
platformdirs.PlatformDirs = platformdirs.{platform}
platformdirs.windows.get_win_folder = lambda name: {str(tmp_path / "real")!r}
from stepgrad.scenarios.runs import autosave
print(autosave.folder())
"""
    folder = subprocess.check_output([sys.executable, "-c", code], text=True).strip()
    assert Path(folder).is_relative_to(tmp_path / "state")


def test_one_file_chooses_the_folders():
    files = [path for top in ("engine", "scenarios", "tui") for path in (ROOT / top).rglob("*.py")]
    assert [f.name for f in files if "platformdirs" in f.read_text("utf-8")] == ["folders.py"]


def test_the_tests_can_be_collected_where_there_are_no_ptys():
    absent = ["pty", "tty", "termios", "fcntl", "resource"]
    uses = re.compile(rf"^(import|from) (ptydrive|{'|'.join(absent)})\b", re.MULTILINE)
    files = [f for f in (ROOT / "tests").rglob("test_*.py") if uses.search(f.read_text("utf-8"))]
    code = f"""
import sys, pytest
import plotext, stepgrad.tui.app  # on Windows they do without these modules
sys.modules.update(dict.fromkeys({absent}))
sys.exit(pytest.main(["--collect-only", "-q", "-p", "no:cacheprovider", *sys.argv[1:]]))
"""
    ran = subprocess.run([sys.executable, "-c", code, *files], capture_output=True, text=True)
    assert ran.returncode in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED), ran.stdout
    assert "needs a pty" in ran.stdout
