"""The influence pane, by real keys."""

import re

import numpy as np
import pytest
import shop
from driving import trainer
from setups import write_rows
from stepgrad.engine.debugger.work import as_work, finish
from stepgrad.engine.views.catalog import PANES
from stepgrad.scenarios import load
from stepgrad.tui.drawing.fields import enlarge
from stepgrad.tui.screens.board import Board
from stepgrad.tui.terminal.appearance import Appearance
from stepgrad.tui.terminal.palette import palette_for

FIGURE = r"[-+][\d,]*\.?\d+(?:e-\d+)?"


def listed(screen):
    """Each row in sight: its example number, and its push."""
    found = re.findall(rf"^\W+?({FIGURE}) +\S+ +#(\d+)", screen, re.MULTILINE)
    return {int(number): float(push) for push, number in found}


@pytest.fixture
def path(tmp_path):
    rows = [{name: row[name] for name in [*shop.COLUMNS, "y"]} for row in shop.rows()]
    return write_rows(tmp_path / "shop.csv", rows)


@pytest.mark.parametrize(("kind", "other"), [("net", "raw"), ("raw", "net")])
def test_the_rows_on_screen_are_pythons_and_add_up_to_the_change(kind, other):
    found = load("sarcasm").seek(200).influence(7)
    with trainer("sarcasm") as ui:
        ui.do("goto 200", "influence 7")
        screen = ui.press(*"**" if kind == "net" else "*")
    found = found.net if kind == "net" else found
    assert f"{kind} pushes" in screen and f"* {other}" in screen
    rows = listed(screen)
    assert len(rows) > 5 and next(iter(found.parts)) in rows
    assert rows == pytest.approx({number: found.parts[number] for number in rows}, abs=1e-3)
    totals = re.findall(FIGURE, re.search(r"rows shown.*?change \S+", screen, re.DOTALL)[0])
    *parts, change = map(float, totals)
    assert parts[0] == pytest.approx(sum(rows.values()), abs=0.01)
    assert [sum(parts), change] == pytest.approx([found.change] * 2, abs=0.01)


def test_enter_goes_to_the_update_and_backspace_returns_to_the_same_row():
    with trainer("sarcasm") as ui:
        ui.do("goto 200", "influence 7")
        before = ui.press("down")
        shown = ui.content("influence")
        row = (shown.raised if shown.prediction == shown.up else shown.lowered)[1]
        screen = ui.press("enter")
        assert ui.status.step == row.step and f"learns from #{row.number} " in screen
        assert "example 7" in screen and "backspace to step 200" in screen
        assert listed(ui.press("backspace")) == listed(before) and ui.status.step == 200
        assert f"example {row.number}" in ui.press("y")


def test_dropping_a_row_keeps_the_example_in_the_new_run(path):
    with trainer(path, "model.hidden=[]", "train.epochs=5", target="y") as ui:
        first = next(iter(listed(ui.do("goto end", "influence 2"))))
        ui.press("x")
        rows = listed(ui.finish())
        assert rows and first not in rows and "influence  example 2" in ui.text


def test_no_row_is_dropped_from_another_pane(path):
    with trainer(path, "model.hidden=[]", "train.epochs=5", target="y") as ui:
        before = ui.do("goto end", "view influence why", "focus why")
        assert listed(before) and "x drop" not in before
        assert ui.press("x") == before


def test_typed_input_is_shown_with_the_rows_that_pushed_it():
    with trainer("sarcasm") as ui:
        screen = ui.do("goto 200", "influence oh great another delay")
        assert "your input" in screen and "oh great another delay" in screen and listed(screen)
        assert "No row has pushed it yet" in ui.do("goto 0")


def test_a_long_replay_says_what_it_is_doing_and_escape_leaves_it(monkeypatch):
    def endless(*_):
        while True:
            yield 0.4

    monkeypatch.setattr("stepgrad.engine.views.examples.influence.influence", endless)
    with trainer("sarcasm") as ui:
        ui.post(":", *"influence 7", "enter")
        assert "working 40%" in ui.wait(lambda: "Replaying the run" in ui.text)
        ui.press("escape")
        assert ui.status.focus == "examples"


@pytest.mark.parametrize("name", ["xor", "plane", "sarcasm", "response", "shapes"])
def test_it_draws_at_any_size(name):
    run, pane = load(name).seek(20), Board().pane("influence")
    with np.errstate(all="ignore"):
        pane.content = finish(as_work(PANES["influence"].content(run.debugger)))
    pane.palette, pane.focused = palette_for(Appearance("none")), True
    for width, height in (14, 1), (23, 4), (38, 8), (78, 18), (198, 55):
        lines = ["".join(segment.text for segment in line) for line in pane.draw(width, height)]
        assert all(line.isprintable() for line in lines)
        if width >= 78:
            assert len(lines) <= height and max(map(len, lines)) <= width
            assert f"#{pane.content.raised[0].number}" in "\n".join(lines)


def test_a_picture_that_has_to_shrink_keeps_every_stroke():
    for column in range(12):
        image = np.eye(1, 12, column).repeat(12, axis=0)
        assert enlarge(image, 8, 8).any(axis=1).all()
    assert np.array_equal(enlarge(np.eye(2), 4, 6), np.kron(np.eye(2), np.ones((2, 3))))
