"""A table's `why`, `importance` and `dependence`, by real keys."""

import re

import numpy as np
import pytest
import shop
from driving import trainer
from setups import write_rows
from stepgrad.engine.debugger.work import as_work, finish
from stepgrad.engine.views.catalog import PANES
from stepgrad.scenarios import load
from stepgrad.scenarios.runs.recording import Recorder
from stepgrad.scenarios.runs.replay import scenario_tour
from stepgrad.tui.screens.board import Board
from stepgrad.tui.terminal.appearance import Appearance
from stepgrad.tui.terminal.palette import palette_for

SIZES = [(14, 1), (14, 3), (23, 4), (38, 8), (58, 16), (198, 55)]


def drawn(run, name, width, height, pane=None):
    pane = pane or Board().pane(name)
    with np.errstate(all="ignore"):
        pane.content = finish(as_work(PANES[name].content(run.debugger)))
    pane.palette, pane.focused = palette_for(Appearance("none")), True
    return ["".join(segment.text for segment in line) for line in pane.draw(width, height)]


@pytest.fixture
def path(tmp_path):
    rows = [{name: row[name] for name in [*shop.COLUMNS, "y"]} for row in shop.rows()]
    return write_rows(tmp_path / "shop.csv", rows)


def test_keys_lead_from_a_reason_to_importance_and_on_to_each_columns_curve(path):
    with trainer(path, "model.hidden=[]", target="y") as ui:
        screen = ui.do("goto end", "view examples", "why 2")
        assert re.search(rf"size +{shop.rows()[1]['size']} +[-+]\d", screen)
        assert "average row" in screen and "this row" in screen and "* value × weight" in screen
        screen = ui.press("*")
        assert (
            "average row" not in screen
            and re.search(r"feature +value × weight", screen)
            and "* by column" in screen
        )
        assert "average row" in ui.press("*")

        ui.do("importance")
        assert next(iter(ui.content("importance").columns)) == "size"
        second = list(ui.content("importance").columns)[1]
        ui.press("down", "enter")
        assert ui.status.focus == "dependence" and ui.content("dependence").found.column == second
        ui.do("dependence age")
        assert "missing: " in ui.text
        assert re.search(r"red +\d+% +\d", ui.press("right"))
        assert "2024" in ui.press("right") and "Sat" in ui.press("right")
        late = ui.content("dependence").found.predictions
        ui.do("goto 1")
        assert np.ptp(ui.content("dependence").found.predictions) < np.ptp(late) / 2


@pytest.mark.parametrize(("width", "height"), [(38, 7), (38, 8), (58, 16)])
@pytest.mark.parametrize("classes", [0, 2, 4])
def test_the_figures_on_screen_add_up_however_few_fit(classes, width, height):
    lines = drawn(shop.trained(classes, model__hidden=[4]), "why", width, height)
    first, last = (next(n for n, x in enumerate(lines) if f"{w} row" in x) for w in ("age", "this"))
    assert last < height
    texts = [re.findall(r"[-+]?[\d,]*\.?\d+", line)[-1] for line in lines[first : last + 1]]
    *parts, total = (float(text.replace(",", "")) for text in texts)
    last_digit = 10.0 ** -len(texts[0].partition(".")[2])
    assert len(parts) > 2 and sum(parts) == pytest.approx(total, abs=last_digit * len(parts))


@pytest.mark.parametrize(
    ("classes", "settings"),
    [
        (0, {"model__init": "zeros", "steps": 0}),
        (0, {"train__optimizer": "sgd", "train__rate": 1e30, "model__hidden": [3]}),
        (0, {"data__log_target": True, "train__optimizer": "sgd", "train__rate": 1e30}),
        (0, {"data__log_target": True}),
        (2, {"train__loss": "hinge", "features": [*shop.FEATURES, shop.WORDS, shop.PRODUCT]}),
        (6, {"model__hidden": [3]}),
    ],
)
def test_every_kind_of_column_draws_at_any_size(classes, settings):
    run = shop.trained(classes, **{"steps": 9} | settings)
    run.do("select 10")  # Its age is missing.
    for name in ("why", "importance", *["dependence"] * 5):
        for width, height in SIZES:
            lines = drawn(run, name, width, height)
            assert all(line.isprintable() for line in lines) and (height < 3 or lines[0].strip())
            assert width < 38 or max(map(len, lines)) <= width, (name, lines)
        if name == "dependence":
            run.do("dependence +1")


def test_a_lesson_keeps_value_times_weight():
    lesson = load("lesson-features")
    tour = scenario_tour(lesson.problem)
    index = next(n for n, stop in enumerate(tour.script) if "try 1, 2" in stop.do)
    lesson.debugger = finish(tour.go(lesson.debugger, index))
    screen = "\n".join(drawn(lesson, "why", 60, 20))
    assert "value × weight" in screen and "average row" not in screen


@pytest.mark.parametrize("commands", [["why 1"], ["toggle terms", "why 1"], ["toggle terms"] * 2])
def test_a_recording_shows_the_reasons_that_its_author_saw(commands, tmp_path):
    run = load("xor-linear")
    recorder = Recorder(run.debugger)
    for command in commands:
        run.do(command)
        recorder.note(command, run.debugger)
    (tmp_path / "talk.toml").write_text(recorder.text())
    again = load(tmp_path / "talk.toml")
    replayed = finish(scenario_tour(again.problem).go(again.debugger, 0))
    assert replayed.display.terms == run.debugger.display.terms
