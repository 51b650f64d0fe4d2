"""Seeded random keys and resizes raise nothing. STEPGRAD_WALK sets how many there are in all."""

import os
import random

import pytest
import shop
from driving import trainer
from rich.cells import cell_len
from sample_commands import QUESTIONS, ROW_EDITS, TWEAKS
from setups import write_rows
from stepgrad.scenarios import builtin
from stepgrad.tui.keys import KEYS
from stepgrad.tui.terminal.appearance import Appearance

OFFLINE = [entry.name for entry in builtin.entries() if not entry.download]
TABLES = {"numbers.csv": 0, "two.csv": 2, "five.csv": 5}  # a user's files, with so many classes
EACH = -(-int(os.environ.get("STEPGRAD_WALK", "900")) // len([*OFFLINE, *TABLES]))
ARROWS = ["up", "down", "left", "right"]
# Leaving would end the walk, and the picker could start a download.
ANYWHERE = [key for key in KEYS if key not in ("q", "ctrl+o")] + [*"123456vvv", "tab", "tab"]
IN_PANES = [*ARROWS * 3, *"uofrxkLM=/i,.y0", "enter", "enter", "escape", "home", "end", "pagedown"]
COMMANDS = [
    "set train.rate 1e6", "set model.hidden [3,2]", "set model.hidden []", "set train.batch 5",
    "set model.kind neighbors", "set train.optimizer adam", "set model.activation relu",
    "set train.loss hinge", "set train.epochs 2", "break mistake", "break train.loss < 0.5",
    "plot hinge logistic", "plot relu", "set model.threshold 0.2", "threshold best",
    "threshold down", "candidates 2", "cure 1",
    "view contour", "view units network", "view why confusion", "step 9", "run 1", "goto 3",
    *QUESTIONS, *ROW_EDITS, *TWEAKS,
]  # fmt: skip
SIZES = [(80, 24), (120, 40), (200, 60), (50, 14), (61, 17), (171, 20), (55, 70), (20, 5)]


@pytest.mark.parametrize("name", [*OFFLINE, *TABLES])
def test_random_keys_raise_nothing(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = random.Random(f"{name}{os.environ.get('STEPGRAD_WALK_SEED', '')}")
    appearance = Appearance(
        rng.choice(["truecolor", "256", "16", "none"]), ascii=rng.random() < 0.2
    )
    target = None
    if name in TABLES:
        write_rows(tmp_path / name, shop.rows(TABLES[name], 120))
        target = "y"
    with trainer(name, appearance=appearance, target=target) as ui:
        for _ in range(EACH):
            dice = rng.random()
            if dice < 0.08:
                ui.resize(*rng.choice(SIZES))
            elif ui.app.controller.dialog and dice < 0.4:
                ui.press("escape")
            elif ui.app.controller.dialog:
                ui.press(rng.choice([*ARROWS, "enter", "backspace", *"12.x"]))
            elif dice < 0.2:
                ui.do(rng.choice(COMMANDS))
            else:
                ui.press(rng.choice(ANYWHERE if dice < 0.7 else IN_PANES))
            width, height = ui.app.size
            assert ui.app.return_code is None
            assert len(ui.lines) == height
            assert all(cell_len(line) <= width for line in ui.lines)
