"""Seeded random keys and resizes raise nothing. STEPGRAD_WALK sets how many there are in all."""

import os
import random
from pathlib import Path

import pytest
import shop
from driving import trainer
from rich.cells import cell_len
from sample_commands import EVERY_COMMAND
from sample_models import MODELS
from setups import write_rows
from stepgrad.scenarios import builtin
from stepgrad.tui.keys import KEYS
from stepgrad.tui.terminal.appearance import Appearance

OFFLINE = [entry.name for entry in builtin.entries() if not entry.download]
TABLES = {"numbers.csv": 0, "two.csv": 2, "five.csv": 5}  # a user's files, with so many classes
# These have what no built-in has. Each is opened from a run file, as `resume` would open it.
SAVED = ["layers", "bigram", "chat", "plugin"]
WALKS = [*OFFLINE, *TABLES, *SAVED]
EACH = -(-int(os.environ.get("STEPGRAD_WALK", "800")) // len(WALKS))
SEED = os.environ.get("STEPGRAD_WALK_SEED", "")
ARROWS = ["up", "down", "left", "right"]
# Leaving would end the walk, and the picker could start a download.
ANYWHERE = [key for key in KEYS if key not in ("q", "ctrl+o")] + [*"123456vvv", "tab", "tab"]
IN_PANES = [*ARROWS * 3, *"uUofrxkLMOFRDyhH=/i,.<>*#0", "enter", "enter", "escape", "home", "end"]
IN_PANES += ["pagedown", "backspace"]
COMMANDS = [*EVERY_COMMAND, "set train.rate 1e6"]
DECK = random.Random(SEED).sample(COMMANDS, len(COMMANDS))
PLUGIN = "from sample_models import BEND"
SIZES = [(80, 24), (120, 40), (200, 60), (50, 14), (61, 17), (171, 20), (55, 70), (20, 5)]


def opening(name):
    """The arguments that open it, once any file that it needs is written."""
    if name in TABLES:
        write_rows(Path(name), shop.rows(TABLES[name], 120))
        return [name, "train.epochs=8"], {"target": "y"}
    if name not in SAVED:
        return [name], {}
    MODELS[name]().save("model.run.json")
    Path("ops.py").write_text(PLUGIN)
    return ["model.run.json"], {"plugins": ("ops.py",) * (name == "plugin")}


def close_dialogs(ui):
    for _ in range(5):
        if ui.app.controller.dialog:
            ui.press("escape")


def command(ui, line):
    close_dialogs(ui)
    ui.do(line)
    if line == "open":
        close_dialogs(ui)


def wander(ui, rng):
    dice = rng.random()
    if dice < 0.08:
        ui.resize(*rng.choice(SIZES))
    elif ui.app.controller.dialog and dice < 0.4:
        ui.press("escape")
    elif ui.app.controller.dialog:
        ui.press(rng.choice([*ARROWS, "enter", "backspace", *"12.x"]))
    elif dice < 0.2:
        command(ui, rng.choice(COMMANDS))
    else:
        ui.press(rng.choice(ANYWHERE if dice < 0.7 else IN_PANES))


@pytest.mark.parametrize("name", WALKS)
def test_random_keys_raise_nothing(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = random.Random(f"{name}{SEED}")
    appearance = Appearance(
        rng.choice(["truecolor", "256", "16", "none"]), ascii=rng.random() < 0.2
    )
    # The commands are dealt out among the walks, so that even the shortest run types every one.
    turns = DECK[WALKS.index(name) :: len(WALKS)]
    turns += [None] * (EACH - len(turns))
    rng.shuffle(turns)
    arguments, options = opening(name)
    with trainer(*arguments, **options, appearance=appearance) as ui:
        for line in turns:
            command(ui, line) if line else wander(ui, rng)
            width, height = ui.app.size
            assert ui.app.return_code is None
            assert len(ui.lines) == height
            assert all(cell_len(line) <= width for line in ui.lines)
        command(ui, "quit")
