"""The playground, with real key presses and mouse events."""

import numpy as np
import pytest
from driving import trainer
from rich.cells import cell_len
from stepgrad.engine.debugger.work import finish
from stepgrad.engine.views.playground import playground
from stepgrad.scenarios import load
from stepgrad.scenarios.runs.replay import scenario_tour
from stepgrad.tui.drawing.lines import length
from stepgrad.tui.panes.playground.diagram import diagram
from stepgrad.tui.panes.playground.placing import place
from stepgrad.tui.terminal.appearance import Appearance
from stepgrad.tui.terminal.palette import palette_for
from stepgrad.tui.worker.workspace import Workspace
from textual import events

SPIRAL = ["+", "+", "down", "right", "right", "right", "enter", "down", "+", "+", "+", "+"]
BRIEF = "train.epochs=1"

pytestmark = pytest.mark.usefixtures("scratch")


@pytest.fixture
def sent(monkeypatch):
    """The commands that the worker has carried out. One that it refuses is not among them."""
    commands, do = [], Workspace.do

    def watched(self, order):
        yield from do(self, order)
        commands.append(order.command)

    monkeypatch.setattr(Workspace, "do", watched)
    return commands


def saved(ui):
    ui.do("save out.run.json")
    return load("out.run.json")


def drag(ui, start, end=None):
    """Each is a column and a row of the screen."""
    for kind, (x, y) in (events.MouseDown, start), (events.MouseUp, end or start):
        ui.app.post_message(kind(None, x, y, 0, 0, 1, False, False, False, x, y))
    ui.press()
    return ui.finish()


def spot(ui, text, after=""):
    row, line = next((y, line) for y, line in enumerate(ui.lines) if after in line and text in line)
    return cell_len(line[: line.index(text, line.index(after))]), row


def marked(ui, glyph):
    """Where the map, which is right of the controls and above the loss, shows this glyph."""
    left = ui.app.controller.trainer.board.regions["points"].left
    lines = enumerate(ui.lines[3:15], 3)
    return [(x, y) for y, line in lines for x, c in enumerate(line) if c == glyph and x > left]


def test_fifteen_keys_from_the_picker_solve_the_spiral(sent):
    keys = ["down", "enter", *SPIRAL, "c"]  # The last only saves waiting for it to play.
    assert len(keys) <= 15
    with trainer() as ui:
        ui.press(*keys)
        screen = ui.finish()
        assert len(sent) == ui.app.controller.sent == 8
        assert "done" in ui.lines[0] and "[x] sines" in screen and ui.status.runs == 2
        solved = saved(ui)
    assert (solved.value("data.generator"), solved.value("model.hidden")) == ("spiral", [8])
    assert solved.debugger.dataset.pipeline.names == ["x1", "x2", "sin(x1)", "sin(x2)"]
    assert min(solved.value(f"{split}.accuracy") for split in ("train", "validation")) >= 0.97


def test_one_key_leads_there_and_a_change_starts_training():
    with trainer("moons") as ui:
        assert "paused" in ui.press("7") and "moons" in ui.lines[2]
        ui.press("down", "down", "+")
        ui.until(lambda: ui.status.step > 0)
        assert ui.status.model == "2-6-6-1 tanh" and ui.app.controller.trainer.snapshot.running


def test_plus_is_the_speed_again_in_any_other_pane(sent):
    with trainer("moons", BRIEF) as ui:
        ui.press("+", "7", "+", "tab", "+", "1", "-")
    plain = [command for command in sent if command.startswith(("speed", "tweak"))]
    assert plain == ["speed faster", "tweak data +", "speed faster", "speed slower"]


def test_keys_typed_ahead_find_the_controls_that_earlier_ones_made():
    with trainer("playground", BRIEF) as ui:
        ui.press("down", "down", "+", "+", "right", "right", "right", "-", "left", "=")
        assert ui.status.model == "2-4-5-3-1 tanh"
        ui.do("tweak layers 0")
        ui.press("+")
        assert ui.status.model == "2-4-1 tanh"


def test_the_mouse_works_every_control():
    with trainer("playground", BRIEF) as ui:
        ui.do("speed full")
        for button, label in ("+", "units"), ("−", "rate"), ("+", "activation"), ("+", "noise"):
            drag(ui, spot(ui, button, after=f" {label} "))
        drag(ui, spot(ui, "squares"))
        drag(ui, spot(ui, "circle"))  # A click on a value only chooses its control.
        settings = saved(ui).debugger.run.settings()
    keys = "model.hidden", "train.rate", "model.activation", "data.noise", "features.2.terms"
    assert [settings[key] for key in keys] == [[5], 0.03, "relu", 0.1, ["x1^2", "x2^2"]]
    assert settings["data.generator"] == "circle"


def test_the_key_shown_beside_the_labels_changes_the_label_of_new_points():
    with trainer("xor", BRIEF) as ui:
        ui.press("7", "tab")
        before = ui.text
        ui.press(before.partition(" new:")[0][-1])
        assert "[● 0]" in before and "[▲ 1]" in ui.text


def test_keys_add_carry_relabel_drop_and_undo():
    with trainer("xor", BRIEF) as ui:
        ui.press("7", "tab", "O", "enter")
        start = ui.content("points").boundary.points[0]
        assert np.allclose(start, 0.5, atol=0.1)
        ui.press("M", "up", "up", "right", "escape", "M", "enter")  # There is no point here.
        ui.press("u", "down", "down", "left", "M", "shift+up", "enter", "L")
        drawn = ui.content("points").boundary
        assert (drawn.rows[0], drawn.labels[0], len(drawn.rows)) == (4, 0, 5)
        assert drawn.points[0, 0] == start[0] and drawn.points[0, 1] > 1
        ui.press("x")
        assert len(ui.content("points").boundary.rows) == 4
        ui.press("u")
        assert len(ui.content("points").boundary.rows) == 5 and ui.status.runs == 2


def test_a_point_is_let_go_on_leaving_the_map(sent):
    with trainer("neighbors") as ui:
        ui.press("7", "tab", "enter", "M", "up", "tab", "+", "tab", "enter")
    assert [command.split()[0] for command in sent if "focus" not in command] == [
        *("view", "add", "tweak", "add")
    ]


def test_the_mouse_adds_drags_and_relabels():
    with trainer("xor", BRIEF) as ui:
        ui.do("speed full", "view playground")
        (x, y), _ = marked(ui, "▲")  # This is the example (0, 1).
        drag(ui, spot(ui, "▲ 1"))
        drag(ui, (x + 6, y + 2))
        assert (x + 6, y + 2) in marked(ui, "▲")
        drag(ui, (x, y), (x + 2, y + 4))
        assert (x + 2, y + 4) in marked(ui, "▲") and (x, y) not in marked(ui, "▲")
        drag(ui, (x + 2, y + 4))
        assert (x + 2, y + 4) in marked(ui, "●")
        drag(ui, (x + 2, y + 4), (3, 3))  # Letting go off the map moves nothing.
        edits = saved(ui).debugger.dataset.edits
    assert (list(edits.move), dict(edits.relabel), len(edits.add)) == ([1], {1: "0"}, 1)


def test_a_point_gets_a_number_in_regression():
    with trainer("plane", BRIEF) as ui:
        ui.press("7", "tab", "O", "O", "enter")
        labels = ui.content("points").boundary.labels
        assert labels[0] == pytest.approx(labels[1:].max(), abs=0.1)
        ui.press("L")
        assert ui.content("points").boundary.labels[0] < -0.5


def test_a_recording_replays_the_play():
    with trainer("playground") as ui:
        ui.press("+", "down", "right", "enter")
        ui.do("pause", "set train.l2 0.01")
        ui.press("R", "k", "tab", "enter", "L")
        ui.do("goto 40", "record play.toml")
        runs = saved(ui).debugger.runs
    script = load("play.toml")
    replayed = finish(scenario_tour(script.problem).go(script.debugger, 0)).runs
    assert len(runs) == 3
    for run, again in zip(runs, replayed, strict=True):
        assert (run.note, run.timeline.step) == (again.note, again.timeline.step)
        assert np.array_equal(run.timeline.state.weights, again.timeline.state.weights)


@pytest.mark.parametrize("hidden", [[], [1], [8], [4, 2], [8, 8, 8], [40, 3], [2] * 8])
def test_no_two_units_overlap_at_any_size(hidden):
    opened = load("playground", settings={"model.hidden": hidden, "data.size": 60})
    for command in ("tweak sines", "tweak squares", "tweak data three-classes"):
        opened.do(command)
    network, palette = (
        finish(playground.content(opened.debugger)).network,
        palette_for(Appearance()),
    )
    for width, height in [(w, h) for w in (14, 29, 47, 70, 196) for h in (5, 8, 13, 30, 52)]:
        if placing := place(network.levels, width, height):
            taken = np.zeros((height, width), int)
            for top, left, rows, columns in (tile for level in placing.levels for tile in level):
                assert 0 <= top <= height - rows and 0 <= left <= width - columns
                taken[top : top + rows, left : left + columns] += 1
            assert taken.max() == 1
            lines = diagram(network, placing, width, height, palette)
            assert [length(line) for line in lines] == [width] * height
    if hidden == [8]:
        assert [tile.rows for tile in place(network.levels, 47, 13).levels[1]] == [3] * 8
