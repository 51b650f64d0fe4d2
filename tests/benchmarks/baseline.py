"""Times whole processes, with this checkout or with the code of an earlier commit.

Seconds differ from machine to machine, so a gain is shown as a ratio to that commit in one run:

    with unpacked() as before:
        then, now = (code.stepgrad("train", "xor") for code in (before, CHECKOUT))
    print(then.seconds / now.seconds, then.megabytes / now.megabytes)
"""

import compileall
import functools
import io
import os
import subprocess
import sys
import tempfile
import zipfile
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

COMMIT = "f5ccfd1"
ROOT = Path(__file__).resolve().parents[2]
FOLDERS = ("engine", "scenarios", "tui")
MAIN = "import sys; from stepgrad.tui.cli import main; sys.exit(main())"  # as the installed script

# A child's peak memory starts from its parent's, so a small process starts and measures it.
STOPWATCH = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[2], sys.argv[2:], os.environ), 0)
seconds = time.perf_counter() - start
megabytes = usage.ru_maxrss / 2 ** (20 if sys.platform == "darwin" else 10)
with open(sys.argv[1], "w") as file:
    print(seconds, usage.ru_utime + usage.ru_stime, megabytes, file=file)
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Timing(NamedTuple):
    seconds: float  # by the clock, from the start of the process to its exit
    processor_seconds: float
    megabytes: float  # at the peak
    output: str


def timed(*arguments, cwd=None, env=None):
    """Run Python with these arguments. `env` adds to the environment. A failure is raised."""
    with tempfile.TemporaryDirectory() as name:
        figures, output = Path(name, "figures"), Path(name, "output")
        with output.open("wb") as file:
            subprocess.run(
                [sys.executable, "-S", "-c", STOPWATCH, figures, sys.executable, *arguments],
                cwd=cwd or name,
                env=os.environ | (env or {}),
                stdout=file,
                check=True,
            )
        return Timing(*map(float, figures.read_text().split()), output.read_text("utf-8"))


class Code:
    """One version of stepgrad. With no `path`, it is the one installed: this checkout."""

    def __init__(self, name, folder, path=None):
        self.name, self.folder = name, folder
        self.env = {"PYTHONPATH": str(path)} if path else {}

    def stepgrad(self, *arguments, cwd=None, env=None):
        """Run the `stepgrad` command."""
        return self.python("-c", MAIN, *arguments, cwd=cwd, env=env)

    def python(self, *arguments, cwd=None, env=None):
        """Run Python, in which `import stepgrad` finds this version."""
        _prepare(self)
        return timed(*arguments, cwd=cwd, env=self.env | (env or {}))


@functools.cache
def _prepare(code):
    # An installed package has its bytecode ready, as the peers do. A checkout may not.
    for folder in FOLDERS:
        compileall.compile_dir(code.folder / folder, quiet=1)
    found = timed("-c", "import stepgrad.engine as e; print(e.__file__)", env=code.env).output
    if Path(found.strip()).resolve().parents[1] != code.folder.resolve():
        sys.exit(f"Python imports stepgrad from {found.strip()}, and not from {code.folder}.")


CHECKOUT = Code("now", ROOT)


@contextmanager
def unpacked(commit=COMMIT):
    """The code of a commit, from the repository's history, in a temporary folder."""
    archive = subprocess.run(
        ["git", "archive", "--format=zip", commit, *FOLDERS], cwd=ROOT, stdout=subprocess.PIPE
    )
    if archive.returncode:
        sys.exit(f"This benchmark needs a clone whose history has commit {commit}.")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name, "stepgrad")
        zipfile.ZipFile(io.BytesIO(archive.stdout)).extractall(folder)
        yield Code(commit, folder, path=name)
