"""The lectures' pictures are true of the run, by sums made here, and their keys work."""

import re

import numpy as np
import pytest
from driving import trainer
from stepgrad.engine.debugger.work import as_work, finish
from stepgrad.engine.errors import UserError
from stepgrad.engine.views import layout
from stepgrad.engine.views.catalog import PANES
from stepgrad.scenarios import load
from stepgrad.tui.panes.catalog import pane_class
from stepgrad.tui.panes.features import solid
from stepgrad.tui.terminal.appearance import Appearance
from stepgrad.tui.terminal.palette import palette_for

SMALL = {"data.size": 60}
LIFT = ["load ring", 'template add product terms=["x1^2+x2^2"]', "goto 240"]
TWO_UNITS = "set model.hidden=[2] model.activation=tanh model.init=random model.init_scale=1"


def opened(name, *commands, settings=None):
    run = load(name, settings=settings or {})
    for command in commands:
        run.do(command)
    return run


def pane_of(run, name):
    pane = pane_class(name)()
    with np.errstate(all="ignore"):
        pane.content = finish(as_work(PANES[name].content(run.debugger)))
    pane.palette = palette_for(Appearance("none"))
    return pane


def text(lines):
    return ["".join(segment.text for segment in line) for line in lines]


def rows_with(glyph, lines):
    return [row for row, line in enumerate(lines) if glyph in line]


def test_the_circle_is_lifted_on_to_a_bowl_and_the_plane_cuts_it_in_the_boundary():
    run = opened("lesson-features", *LIFT)
    pane = pane_of(run, "space")
    content = pane.content
    for x1, x2, height in (content.points.T, content.cut.T, content.sheet.reshape(-1, 3).T):
        assert height == pytest.approx(x1**2 + x2**2, abs=0.01)
    assert len(content.cut) > 50
    for x1, x2, _ in content.cut[::40]:
        assert run.value(f"score of {x1}, {x2}") == pytest.approx(0, abs=0.01)

    slanted = text(pane.draw(78, 30))
    assert {"x1", "x2", "x1^2+x2^2"} <= set(re.findall(r"x[\w^+]+", " ".join(slanted)))
    pane.press("enter")
    level = text(pane.draw(78, 30))
    assert max(rows_with("●", level)) < min(rows_with("▲", level))
    pane.press("enter")
    assert text(pane.draw(78, 30)) == slanted
    pane.press("left")
    assert text(pane.draw(78, 30)) != slanted


def test_a_plane_cuts_a_cube_in_a_hexagon_which_edge_on_is_a_line():
    normal = np.ones(3)
    corners = solid.section(normal, 0)
    sides = np.linalg.norm(corners - np.roll(corners, 1, axis=0), axis=1)
    assert sides == pytest.approx([2**0.5] * 6)
    flat = solid.edge_on(normal).project(corners)
    assert np.linalg.matrix_rank(flat, tol=1e-9) == 1
    assert not len(solid.section(normal, 4)) and not len(solid.section(0 * normal, 0))


def test_the_points_move_in_hidden_space_and_their_paths_end_at_the_cursor():
    run = opened("lesson-xor", f"{TWO_UNITS} train.rate=0.5 train.seed=3")
    x = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])

    def hidden(step):
        weights = run.seek(step).weights()
        return np.tanh(x @ weights["layer1.weights"] + weights["layer1.bias"])

    first, last, middle = hidden(0), hidden(300), hidden(100)
    content = pane_of(run, "space").content
    assert content.paths[0] == pytest.approx(first)
    assert content.paths[-1] == pytest.approx(middle) == content.points
    assert np.abs(content.paths[-2] - middle).max() < 0.1
    assert np.abs(last[0] - last[3]).max() < 0.2, "the lesson says that the off rows end together"


@pytest.mark.parametrize(
    ("name", "settings", "command"),
    [
        ("circle", {"model.hidden": [2]}, "goto 40"),
        ("circle", {"model.hidden": [3], "train.loss": "cross-entropy"}, "goto 40"),
        ("circle", {"model.hidden": [5, 7]}, "threshold 0.4"),
        ("gaussians", {"model.hidden": [4], "model.init": 0.3}, "goto 2"),
        ("three-classes", {"model.hidden": [6]}, "goto 3"),
    ],
)
def test_each_point_lies_on_the_side_that_the_model_predicts(name, settings, command):
    run = opened(name, "goto 60", command, settings=SMALL | settings)
    content, debugger = pane_of(run, "space").content, run.debugger
    dataset = debugger.dataset
    scores = debugger.learner.scores(debugger.state, dataset.inputs, dataset.splits["train"])
    sides = (content.points @ content.weights + content.biases).argmax(axis=1)
    assert sides.tolist() == dataset.task.predict(scores).tolist()
    assert len(set(sides)) > 1


def test_a_sample_of_a_table_whose_classes_take_turns_holds_both():
    settings = {"data.size": 800, "data.validation": 0, "data.test": 0, "train.batch": "all"}
    run = opened("moons", settings=settings)
    for name in "space", "boundary":
        assert pane_of(run, name).content.labels.mean() == pytest.approx(0.5, abs=0.05)


def test_the_bowl_is_the_mean_of_each_examples_parabola():
    run = opened("lesson-losses", "load outlier", "goto 60", "bowl")
    content, x, y = pane_of(run, "bowl").content, np.arange(1, 6), np.array([1, 2, 18, 4, 5])
    assert "bowl" in layout.visible(run.debugger)
    assert content.losses == pytest.approx((np.outer(x, content.values) - y[:, None]) ** 2)
    assert content.mean == pytest.approx(content.losses.mean(axis=0))
    assert content.mean_now == pytest.approx(run.value("train.loss"))
    assert content.values[0] < 1 < content.weight < 6 < content.values[-1]


def test_the_bowl_follows_the_chosen_weight_and_the_other_weights():
    run = opened("xor", "bowl x2->h1")
    for step in 0, 30:
        content = pane_of(run.seek(step), "bowl").content
        assert content.weight == run.value("x2->h1")
        at_weight = np.interp(content.weight, content.values, content.mean)
        assert at_weight == pytest.approx(run.value("train.loss"), rel=0.01)


def test_the_family_holds_lines_until_a_square_is_added():
    run = opened("lesson-features", "load curve")
    x = np.linspace(-3, 3, 64)

    def terms():
        return np.polyfit(x, pane_of(run, "family").content.others[:, 0].T, 3)

    cubes, squares, slopes, constants = terms()
    assert np.allclose([cubes, squares, constants], 0)
    assert len(set(slopes.round(3))) == 8 and slopes.min() < 0 < slopes.max()
    run.do('template add product terms=["x^2"]')
    cubes, squares, slopes, constants = terms()
    assert np.allclose([cubes, constants], 0) and squares.min() < -0.1 < 0.1 < squares.max()


def test_every_boundary_of_a_family_is_in_sight():
    others = pane_of(opened("lesson-features", *LIFT), "family").content.others
    shares = (others > 0).mean(axis=(1, 2))
    assert ((shares > 0.25) & (shares < 0.95)).all()


@pytest.mark.parametrize("layer", [{}, {"stride": 2, "padding": 1, "activation": "tanh"}])
def test_the_window_times_the_filter_gives_the_maps_pixel_everywhere(layer):
    encoder = [{"kind": "conv", "filters": 3, "size": 3} | layer, {"kind": "pool"}]
    run = opened("shapes", "goto 5", "unit 2", settings=SMALL | {"model.encoder": encoder})
    best = pane_of(run, "sliding").content
    assert best.found[best.position] == best.found.max()
    bend = np.tanh if layer else lambda total: max(total, 0)
    for row, column in np.ndindex(best.found.shape):
        run.do(f"slide {row + 1} {column + 1}")
        content = pane_of(run, "sliding").content
        assert bend(content.products + content.bias) == pytest.approx(best.found[row, column])


def test_the_arrows_slide_the_frame_and_go_on_to_the_next_row():
    with trainer("lesson-sharing") as ui:
        ui.do("load convolution", "view sliding", "unit 8", "slide 1 7")
        before = next(line.index("┏") for line in ui.lines if "┏━━━━━━━━━━┓" in line)
        assert "at 1, 8" in ui.press("right")
        assert next(line.index("┏") for line in ui.lines if "┏━━━━━━━━━━┓" in line) == before + 2
        assert "at 3, 2" in ui.press("right", "right", "down")
        assert "f1 gives" in ui.press("enter")


def test_the_whole_image_fits_above_four_lines_of_narration():
    pane = pane_of(opened("lesson-sharing", "load convolution", "slide 3 3"), "sliding")
    whole, cut = ("\n".join(text(pane.draw(78, height))[:height]) for height in (13, 12))
    assert "image" in whole and "→ relu" in whole and "part" not in whole
    assert "image, part" in cut


@pytest.mark.parametrize(
    ("name", "command", "words"),
    [("xor", "slide 1 1", "no filter"), ("shapes", "slide 3", "a row and a column"),
     ("neighbors", "bowl", "needs a weight")],
)  # fmt: skip
def test_a_picture_that_cannot_be_drawn_is_refused(name, command, words):
    with pytest.raises(UserError, match=words):
        opened(name, command)


def test_runs_with_unlike_batches_are_compared_by_examples_seen():
    settings = {"data.size": 50, "data.validation": 0, "data.test": 0, "train.batch": "all"}
    run = opened("circle", "goto 4", "set train.seed 1", "goto 4", settings=settings)
    assert not pane_of(run, "curves").content.by_examples
    run.do("set train.batch 20")
    run.do("goto 4")
    pane = pane_of(run, "curves")
    assert pane.content.curves[0][0].tolist() == [0, 50, 100, 150, 200]
    assert pane.content.curves[2][0].tolist() == [0, 20, 40, 50, 70] and pane.content.cursor == 70
    assert "examples seen" in text(pane.draw(78, 12))[-1]
    assert "batch 20" in text([pane.heading(70)])[0]
    run.do(*pane.press("enter"))
    assert pane_of(run, "curves").content.curves[2][0].tolist() == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("name", ["xor", "circle", "three-points", "shapes"])
def test_no_overview_starts_with_one_of_these_pictures(name):
    debugger = load(name).debugger
    for room in range(3):
        debugger.show(room=room)
        assert not {"space", "family", "bowl", "sliding"} & set(layout.visible(debugger))
