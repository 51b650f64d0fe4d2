import numpy as np
import pytest
from stepgrad.engine.debugger.work import as_work, finish
from stepgrad.engine.views.catalog import PANES
from stepgrad.scenarios import load
from stepgrad.tui.drawing.maps import Map
from stepgrad.tui.panes.catalog import pane_class
from stepgrad.tui.terminal.appearance import Appearance
from stepgrad.tui.terminal.palette import palette_for

PALETTE = palette_for(Appearance("none"))
SQUARE = [(-2.0, 2.0), (-2.0, 2.0)]
# Where each bit of a braille character lies in its cell: across, and down.
BRAILLE = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)]


def text(lines):
    return ["".join(segment.text for segment in line) for line in lines]


def dots(lines):
    """Where each dot is on the screen, in columns. A row is two columns tall."""
    return np.array([
        (column + (across + 0.5) / 2, 2 * row + (down + 0.5) / 2)
        for row, line in enumerate(text(lines))
        for column, glyph in enumerate(line)
        for bit, (across, down) in enumerate(BRAILLE)
        if "\u2800" <= glyph <= "\u28ff" and ord(glyph) >> bit & 1
    ])  # fmt: skip


def where(lines, glyph):
    return np.array([
        (column + 0.5, 2 * row + 1)
        for row, line in enumerate(text(lines))
        for column, found in enumerate(line)
        if found == glyph
    ])  # fmt: skip


def drawn(trainer, name, width, height, depth="none"):
    pane = pane_class(name)()
    pane.content = finish(as_work(PANES[name].content(trainer.debugger)))
    pane.palette = palette_for(Appearance(depth))
    return pane.draw(width, height)


@pytest.mark.parametrize("size", [(38, 9), (38, 30), (58, 18), (198, 55)])
@pytest.mark.parametrize("bounds", [SQUARE, [(-4.0, 4.0), (-2.0, 2.0)]])
def test_a_circle_is_round(size, bounds):
    x, y = np.meshgrid(np.linspace(*bounds[0], 60), np.linspace(*bounds[1], 60))
    sheet = Map(PALETTE, ["x", "y"], bounds, *size)
    sheet.borders(sheet.sample_dots(np.hypot(x, y)) < 1.6, PALETTE.text)
    ring = dots(sheet.lines())
    radii = np.hypot(*(ring - ring.mean(axis=0)).T)
    assert np.ptp(radii) < 1.2 and radii.mean() > 5


def test_axes_in_different_units_fill_the_room():
    sheet = Map(PALETTE, ["age", "income"], [(18, 90), (0, 200_000)], 58, 18)
    assert sheet.rows == 17 and sheet.spare == 1
    assert {"age", "income", "20", "80"} <= set(
        " ".join(text(sheet.lines())).replace("│", " ").split()
    )


def test_a_click_finds_the_point_that_was_marked():
    sheet = Map(PALETTE, ["x", "y"], SQUARE, 70, 21)
    sheet.mark(np.array([1.0, -0.5]), ("●", PALETTE.text))
    ((across, down),) = where(sheet.lines(), "●")
    assert sheet.point_at(int(across), int(down) // 2) == pytest.approx((1, -0.5), abs=0.11)
    assert sheet.point_at(0, 0) is None


@pytest.mark.filterwarnings("error")
def test_a_path_keeps_its_direction_to_a_far_point_and_breaks_at_a_nan():
    sheet = Map(PALETTE, None, SQUARE, 40, 20)
    sheet.path(
        np.array([[0, 0], [2e4, 1e4], [np.nan, 0], [-1, -1], [np.inf, np.nan]]), PALETTE.text
    )
    lines = sheet.lines()
    assert [len(line) for line in text(lines)] == [40] * 20
    across, down = (dots(lines) - 20).T
    assert across.max() > 19 and np.abs(down + across / 2).max() < 0.8


@pytest.mark.parametrize("depth", ["truecolor", "256", "16", "none"])
@pytest.mark.parametrize(("bias", "size"), [(-0.5, 1), (-1.5, 1), (-1.5, 40)])
def test_the_decision_boundary_is_a_straight_line_where_the_score_is_zero(depth, bias, size):
    trainer = load("and", settings={"model.init": [[[size, size, size * bias]]]})
    lines = drawn(trainer, "boundary", 32, 14, depth)  # There is no room for a key.
    corners = np.vstack([where(lines, glyph) for glyph in "●▲"])
    low, high = corners.min(axis=0), corners.max(axis=0)
    across, down = ((dots(lines) - low) / (high - low)).T
    assert len(across) > 40
    assert np.abs(across + (1 - down) + bias).max() < 0.15


def test_descent_in_a_valley_zigzags_across_its_contour_lines():
    trainer = load("lesson-descent")
    for command in "move 3 x2=0.4", "relabel 3 -2.4", "set train.rate 1.4", "next 5":
        trainer.do(command)
    lines = drawn(trainer, "contour", 38, 15)
    turns = where(lines, "•")  # from the top down
    assert len(turns) == 4 and len(set(turns[:, 1])) == 4
    assert np.sign(np.diff(turns[:, 0])).tolist() == [-1, 1, -1]
    assert len(dots(lines)) > 400
