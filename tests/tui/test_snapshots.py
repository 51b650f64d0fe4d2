"""The main screens, as text, at two sizes. They are in tests/tui/snapshots.

After a change that is meant, `python tests/tui/test_snapshots.py` renews them. Read their diff.
"""

import os
import shutil
import sys
from datetime import datetime
from pathlib import Path

import pytest

if __name__ == "__main__":
    shutil.rmtree(Path(__file__).with_name("snapshots"), ignore_errors=True)
    os.environ["STEPGRAD_RENEW"] = "1"
    sys.exit(pytest.main([__file__, "-q"]))

from driving import trainer
from rich.cells import cell_len, set_cell_size
from snapshots import snapshots
from stepgrad.tui.worker.messages import Ask

pytestmark = pytest.mark.parametrize("size", [(80, 24), (120, 40)], ids=["80x24", "120x40"])
FRUIT = "weight,colour,fruit\n" + "150,red,apple\n120,yellow,banana\n9,red,cherry\n" * 4


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """The list of files shows the end of the folder's path, so that must be the same each time."""
    folder = tmp_path / "courses" / "machine-learning" / "first-exercises"
    (folder / "drafts").mkdir(parents=True)
    (folder / "fruit.csv").write_text(FRUIT, newline="\n")
    os.utime(folder / "fruit.csv", (datetime(2024, 5, 1, 9, 30).timestamp(),) * 2)
    monkeypatch.chdir(folder)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


def dialog(ui):
    """The screen with the trainer blanked out, so that a change to a pane leaves this alone."""
    box = ui.app.screen.query_one("#box").region
    lines = [""] * box.y
    for line in ui.lines[box.y : box.bottom]:
        left = len(set_cell_size(line, box.x))
        lines.append(" " * box.x + set_cell_size(line[left:], box.width))
    assert all(cell_len(line) in (0, box.right) for line in lines)
    return lines


def test_the_picker(size):
    with snapshots(size) as snap, trainer(size=size) as ui:
        for name, keys in {
            "picker": [],
            "picker-search": [*"gate"],
            "files": ["ctrl+o", "end"],
            "target": ["enter"],
        }.items():
            ui.press(*keys)
            snap(name, ui.lines)


def test_the_dialogs(size):
    with snapshots(size) as snap, trainer("xor", size=size) as ui:
        for name, keys in {
            "help": ["?"],
            "settings": ["m", "right", "down"],
            "command-search": ["ctrl+p", *"breakpoint"],
            "question-replace": ["w", *"fruit.csv", "enter"],
        }.items():
            ui.press(*keys)
            snap(name, dialog(ui))
            ui.press("escape")
        # The real questions name paths of this machine, so these are asked in the worker's place.
        for name, asked in {
            "question-unsaved": Ask("unsaved", ("The disk is full.", "xor.run.json")),
            "question-read": Ask("allow", "This scenario wants to read /home/shared/words.txt."),
        }.items():
            ui.tell(asked)
            snap(name, dialog(ui))
            ui.press("escape")


@pytest.mark.parametrize(
    ("name", "views"),
    [
        ("xor", ["overview", "graph", "weights", "examples", "features", "runs", "playground"]),
        ("sarcasm", ["overview", "examples", "features"]),
    ],
    ids=["numbers", "text"],
)
def test_the_trainer(size, name, views):
    with snapshots(size) as snap, trainer(name, size=size) as ui:
        ui.do("next 20")
        for view in views:
            ui.do(f"view {view}")
            snap(f"{name}-{view}", ui.lines)


def test_a_lesson_and_the_prompt(size):
    with snapshots(size) as snap, trainer("lesson-tour", size=size, replay=True) as ui:
        snap("lesson", ui.lines)
        ui.press(":", *"rev", "tab")
        snap("prompt", ui.lines)
