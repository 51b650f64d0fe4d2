"""The ROC, calibration, fit, residuals and confused panes, by real keys."""

import re
from collections import Counter

import lopsided
import numpy as np
import pytest
from driving import trainer
from setups import points, scenario, write_rows
from sklearn import metrics
from stepgrad.engine.debugger.work import as_work, finish
from stepgrad.engine.views.catalog import PANES
from stepgrad.engine.views.layout import panes
from stepgrad.scenarios import load, load_model
from stepgrad.tui.screens.board import Board
from stepgrad.tui.terminal.appearance import Appearance
from stepgrad.tui.terminal.palette import palette_for

NAMES = ("roc", "calibration", "fit", "residuals", "confused", "confusion")
SIZES = [(14, 1), (14, 3), (23, 4), (38, 7), (58, 16), (78, 18), (198, 55)]


def saved(run, folder):
    run.train().save(folder / "my.run.json")
    return folder / "my.run.json"


def test_the_arrow_keys_move_the_threshold_and_the_matrix_follows(tmp_path):
    run = lopsided.loaded(lopsided.written(tmp_path))
    with trainer(path := saved(run, tmp_path)) as ui:
        labels, probabilities = lopsided.held_out(run)
        assert f"AUC {metrics.roc_auc_score(labels, probabilities):.3f}" in ui.do("roc")
        for keys, threshold in ((["left"] * 7, 0.15), (["right"], 0.2), (["down"] * 2, 0.18)):
            screen = ui.press(*keys)
            (kept, alarms), (missed, found) = metrics.confusion_matrix(
                labels, probabilities >= threshold
            )
            assert re.search(rf"threshold +{threshold}\b", screen)
            assert re.search(rf"good +{kept} +{alarms}\b.*\n.*bad +{missed} +{found}\b", screen)
        average = metrics.average_precision_score(labels, probabilities)
        assert f"AP {average:.3f}" in ui.press("enter") and ui.status.step == run.step
        assert "precision ↑" in ui.press("z") and "false positive rate →" in ui.text
        screen = ui.do("confusion")
        assert "threshold is 0.18" in screen and "gets 50.0% balanced" in screen
        ui.do(f"save {path}")
    rows = lopsided.rows()
    wanted = run.predict(rows).probabilities[:, 1] >= 0.18
    assert [label == "bad" for label in load_model(path).predict(rows).labels] == wanted.tolist()


def test_the_curves_and_the_calibration_follow_the_timeline(tmp_path):
    run = lopsided.loaded(lopsided.written(tmp_path))
    with trainer(saved(run, tmp_path), size=(120, 40)) as ui:
        ui.do("goto 3", "roc")
        for key, step in (("n", 4), ("N", 3)):
            ui.press(key)
            wanted = metrics.roc_auc_score(*lopsided.held_out(run.seek(step)))
            assert ui.content("roc").curves.areas["auc"] == pytest.approx(wanted)
        assert "observed ↑  p(bad) →" in ui.press("v")
        ui.press("n")
        bins, (_, probabilities) = ui.content("calibration").bins, lopsided.held_out(run.seek(4))
        assert np.nansum(bins.rows * bins.predicted) == pytest.approx(probabilities.sum())
        assert "do not tune" in ui.do("roc test")
        ui.do("goto end", "curve auc")
        steps, values = ui.content("loss").curves["validation"]
        assert values[steps == 6] == pytest.approx([run.seek(6).value("validation.auc")])


def test_a_regression_shows_its_errors_and_lists_the_worst(tmp_path):
    rows = [row | {"y": round(758_800 + 90_000 * row["y"])} for row in points(200, classes=0)]
    run = load(write_rows(tmp_path / "houses.csv", rows), "y", settings={"model.hidden": []})
    with trainer(saved(run, tmp_path)) as ui:
        screen = ui.do("fit")
        assert f"r2 {run.value('validation.r2'):.3f}" in screen and "predicted ↑" in screen
        assert re.search(r"mae \d+,\d00", screen) and not re.search(r"\de\+|\d{8}", screen)
        assert "error ↑" in ui.press("v")
        ui.press("enter")
        found = ui.content("residuals")
        assert found.selected == np.abs(found.predicted - found.actual).argmax()
        ui.do("goto 1")
        assert ui.content("residuals").metrics["mae"] == pytest.approx(
            run.seek(1).value("validation.mae")
        )


def test_many_classes_show_their_commonest_mistake_and_enter_lists_it(tmp_path):
    rows = points(240, classes=12)
    run = scenario(rows, train={"batch": 40, "epochs": 3})
    with trainer(saved(run, tmp_path)) as ui:
        pairs = zip(
            (str(row["y"]) for row in rows), map(str, run.predict(rows).labels), strict=True
        )
        mistakes = Counter(pair for pair in pairs if pair[0] != pair[1])
        ui.do("confusion")
        listed = ui.content("confused").pairs
        assert {pair[:2]: pair.rows for pair in listed} == mistakes
        assert listed[0].rows == max(mistakes.values())
        assert re.search(rf"examples +{listed[1].rows} ", ui.press("down", "enter"))


@pytest.mark.parametrize(
    ("classes", "tables"),
    [
        (2, {}),
        (2, {"train": {"loss": "hinge"}}),
        (2, {"model": {"kind": "neighbors"}}),
        (2, {"data": {"validation": 0.03}}),
        (2, {"train": {"rate": 1e300}, "model": {"hidden": [3], "activation": "relu"}}),
        (12, {}),
        (0, {}),
        (0, {"data": {"validation": 0.03}}),
        (0, {"train": {"rate": 1e30}}),
    ],
)
def test_every_pane_draws_and_prints_at_any_size_and_step(classes, tables):
    run = scenario(points(40, classes), **tables)
    names = [name for name in NAMES if name in panes(run.debugger)]
    assert len(names) > 1
    for step in (0, 30):
        run.do(f"goto {step}")
        for name in names:
            assert run.do(name.replace("confused", "confusion"), exact=False)
            pane = Board().pane(name)
            with np.errstate(all="ignore"):
                pane.content = finish(as_work(PANES[name].content(run.debugger)))
            pane.palette, pane.focused = palette_for(Appearance("none")), True
            for width, height in SIZES:
                lines = ["".join(part.text for part in line) for line in pane.draw(width, height)]
                assert all(line.isprintable() for line in lines) and "nan" not in "".join(lines)
                assert width < 38 or max(map(len, lines)) <= width, (name, lines)
