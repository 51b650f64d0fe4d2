"""`open_ui`, called from a script with no guard, in a real terminal."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

if sys.platform == "win32":
    pytest.skip("there is no pty", allow_module_level=True)

from ptydrive import Pty, stepgrad
from stepgrad.scenarios import load
from stepgrad.scenarios.runs.autosave import recent

SCRIPT = """import stepgrad.tui.worker.link as link
from stepgrad.scenarios import load
from stepgrad.tui import open_ui
{first}
rows = [dict(x=n, y=n > 20) for n in range(40)]
features = [dict(kind="custom", function="half")]
half = lambda row: dict(half=float(row["x"]) / 2)
trainer = load(rows, "y", settings=dict(features=features), templates=dict(half=half)).seek(2)
open_ui(trainer)
print("returned at step", trainer.step)
"""
BROKEN = "from stepgrad.tui.worker.loop import Worker; Worker._turn = lambda self: 1 / 0"

pytestmark = pytest.mark.usefixtures("scratch")


def script(first=""):
    Path("mine.py").write_text(SCRIPT.format(first=first))
    return Pty([sys.executable, str(Path("mine.py").absolute())])


@pytest.mark.parametrize("first", ["", "link.FORKS = False"], ids=["as here", "with no fork"])
def test_a_lambda_template_works_and_the_work_can_be_resumed(first):
    with script(first) as term:
        term.wait_for("step 2 ")
        term.send("n", "q")
        assert term.wait_exit() == 0
    (saved,) = recent()
    assert b"returned at step 2" in term.raw and saved.path.name.encode() in term.raw
    half = {"half": lambda row: {"half": float(row["x"]) / 2}}
    assert load(saved.path, templates=half).seek(4).step == 4


def test_a_failure_is_raised():
    with script(BROKEN) as term:
        assert term.wait_exit(20) == 1
    assert b"ZeroDivisionError" in term.raw and b"returned at step 2" not in term.raw


def test_ctrl_c_interrupts_the_script_too():
    with script() as term:
        term.wait_for("step 2 ")
        term.press("n", "step 3 ")
        term.send("ctrl+c")
        assert term.wait_exit() != 0
    assert b"KeyboardInterrupt" in term.raw and recent()[0].step == 3


@pytest.mark.parametrize("source", ['"sub/d.csv"', "[dict(x=n, y=n % 2) for n in range(40)]"])
def test_resume_goes_on_from_there_in_any_folder(source, monkeypatch):
    Path("sub").mkdir()
    Path("sub/d.csv").write_text("x,y\n" + "".join(f"{n},{n % 2}\n" for n in range(40)))
    code = f"from stepgrad import scenarios, tui; tui.open_ui(scenarios.load({source}, 'y'))"
    with Pty([sys.executable, "-c", code]) as term:
        term.wait_for("step 0 ")
        term.send("n", "q")
        assert term.wait_exit() == 0
    monkeypatch.chdir("state")
    spawns = "import stepgrad.tui.worker.link as link; link.FORKS = False"
    with Pty(stepgrad("resume", first=spawns)) as term:
        term.wait_for("step 1 ")
        term.press("n", "step 2 ")


def test_the_first_frame_waits_for_no_dialog_and_no_pane():
    code = "import sys, stepgrad.tui.app; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "stepgrad.tui.screens.trainer" in loaded
    late = r"stepgrad\.tui\.(panes\.\w+\.|screens\.(command|help|modal|picker|widgets))"
    assert not [name for name in loaded if re.match(late, name)]
