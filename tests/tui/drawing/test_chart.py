import subprocess
import sys

import numpy as np
import pytest
from rich.cells import cell_len
from stepgrad.tui.drawing.chart import Series, draw_chart
from stepgrad.tui.terminal.appearance import Appearance
from stepgrad.tui.terminal.palette import palette_for

PALETTE = palette_for(Appearance())


def series(y, kind="line", x=None, glyph=None):
    return Series(np.arange(len(y)) if x is None else x, y, PALETTE.train, kind, glyph)


def text(every, width=60, height=12, **options):
    lines = draw_chart(every, width, height, PALETTE, **options)
    return ["".join(segment.text for segment in line) for line in lines]


def ink(line):
    return [column for column, glyph in enumerate(line) if "\u2800" < glyph <= "\u28ff"]


def y_labels(lines):
    return [line.split("┤")[0].strip() for line in lines if "┤" in line]


def test_a_rising_line_runs_from_corner_to_corner():
    lines = text([series([0, 1])], height=13)
    assert ink(lines[-3])[0] == lines[-3].index("┤") + 1
    assert ink(lines[0])[-1] == 59
    assert len({column for line in lines for column in ink(line)}) == 55


@pytest.mark.parametrize("kind", ["line", "dashed"])
@pytest.mark.parametrize("at", [0, 4000, 4200, 9999])
def test_one_spike_in_ten_thousand_points_shows(kind, at):
    y = np.zeros(10_000)
    y[at] = 1
    (column, *_) = ink(text([series(y, kind)], height=13)[0])
    assert column == pytest.approx(5 + 55 * at / 10_000, abs=1.5)


def test_labels_are_round_and_short():
    lines = text([series([3, 16384], x=[0, 2000])], x_label="step")
    assert y_labels(lines) == ["16k", "12k", "8k", "4k", "0"]
    assert lines[-1].split() == ["step", "0", "500", "1k", "1.5k", "2k"]


def test_zero_lies_at_the_bottom_of_a_log_axis():
    lines = text([series([1, 0.1, 0])], height=10, log=True)
    assert y_labels(lines) == ["1", "0.1", "0.01"]
    assert ink(lines[-2])[-1] == 59


@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize("value", [0, 1, -3, 1e-320, 1e308])
def test_a_constant_is_one_flat_line(value, log):
    (line,) = filter(ink, text([series([value] * 5)], log=log))
    assert len(ink(line)) > 50


def test_a_point_sits_beside_its_label_and_above_the_cursor():
    point = series([0.4], "points", x=[30], glyph="x")
    lines = text([point], height=13, x_range=(0, 100), y_range=(0, 1), cursor=30)
    (line,) = (line for line in lines if "x" in line)
    assert y_labels([line]) == ["0.4"]
    assert line.index("x") == lines[-1].index("▲")


def test_kinds_differ_without_colour():
    y = np.linspace(1, 0, 50) ** 2
    kinds = [series(y), series(y, "dashed"), series(y, "points"), series(y, glyph="o")]
    assert len({tuple(text([one])) for one in kinds}) == 4


def test_a_chart_is_empty_until_plotext_has_loaded_in_the_background():
    code = """if True:
        import sys, threading
        from stepgrad.tui.terminal.appearance import Appearance
        from stepgrad.tui.terminal.palette import palette_for
        from stepgrad.tui.drawing import plotting
        from stepgrad.tui.drawing.chart import Series, draw_chart
        palette, done = palette_for(Appearance()), threading.Event()
        def has_axis():
            lines = draw_chart([Series([0, 1], [0, 1], palette.train)], 40, 9, palette)
            return any("┤" in segment.text for line in lines for segment in line)
        plotting.HEAD_START = 0.3
        plotting.load_later(done.set)
        print(has_axis(), "plotext" in sys.modules, done.wait(60), has_axis())"""
    output = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert output.split() == ["False", "False", "True", "True"]


@pytest.mark.parametrize("height", range(5, 40, 3))
@pytest.mark.parametrize("top", [0.0071, 0.69, 1, 7, 16384])
def test_ticks_are_evenly_spaced_and_nothing_dips_below_zero(height, top):
    lines = text([series([top, 0, 0])], height=height, y_range=(0, top))
    ticks = [row for row, line in enumerate(lines) if "┤" in line]
    assert len(set(np.diff(ticks))) == 1
    assert y_labels(lines)[-1] == "0" and not any(map(ink, lines[ticks[-1] + 1 :]))
    lower_half = 0x04 | 0x20 | 0x40 | 0x80  # the dots of a braille character below its middle
    zero = lines[ticks[-1]]
    assert ink(zero) and not any(ord(zero[column]) & lower_half for column in ink(zero))


@pytest.mark.parametrize("height", range(4, 30))
def test_a_probability_is_labelled_from_0_to_1(height):
    labels = y_labels(text([series([0.3, 0.6])], height=height, y_range=(0, 1)))
    assert (labels[0], labels[-1]) == ("1", "0")


def test_a_line_that_leaves_the_range_keeps_its_slope_and_is_not_drawn_along_the_edge():
    lines = text([series([0, 2, 2, 0])], height=13, y_range=(0, 1))
    crossings = np.array([5 + 55 / 6, 59 - 55 / 6])
    distances = np.abs(np.array(ink(lines[0]))[:, None] - crossings)
    assert distances.min(axis=0).max() < 1.5 and distances.min(axis=1).max() < 2.5


def test_of_two_curves_that_coincide_both_colours_show():
    y = np.linspace(1, 0, 50) ** 8  # steep at first, and then flat
    dashed = Series(np.arange(50), y, PALETTE.validation, "dashed")
    lines = draw_chart([series(y), dashed], 60, 13, PALETTE)
    for part in lines[:6], lines[9:]:
        assert {PALETTE.train, PALETTE.validation} <= {s.style for line in part for s in line}


def test_bars_are_as_tall_as_their_values():
    lines = text([series([0.2, 1, 0.6], "bars")], height=13, x_range=(-0.5, 2.5), y_range=(0, 1))
    tops = [next(y for y in lines if y[column] == "█") for column in (14, 32, 51)]
    assert y_labels(tops) == ["0.2", "1", "0.6"]


def test_a_legend_takes_a_free_corner_if_there_is_room():
    falling = Series([0, 1], [1, 0], PALETTE.train, label="train")
    (line,) = (line for line in text([falling], 100, 30)[:15] if "train" in line)
    assert line.index("train") > 80
    rising = Series([0, 1], [0, 1], PALETTE.train, label="train")
    (line,) = (line for line in text([rising], 100, 30)[:15] if "train" in line)
    assert line.index("train") < 20
    assert "train" not in "".join(text([falling], 100, 10))


@pytest.mark.filterwarnings("error")
def test_any_data_fills_the_given_size_exactly():
    random = np.random.default_rng(0)
    odd = [np.nan, np.inf, -np.inf, 0, 1, -1, 1e308, -1e308, 5e-324, 1e-300, 1 + 1e-15]

    def values(count):
        scale, offset = 10.0 ** random.integers(-30, 30, 2)
        usual = random.normal(size=count) * scale + random.choice([0, offset])
        share = random.choice([0, 0.1, 1])
        return np.where(random.random(count) < share, random.choice(odd, count), usual)

    for _ in range(400):
        every = [
            series(
                values(count),
                random.choice(["line", "dashed", "points", "dots", "bars"]),
                values(count) if random.random() < 0.5 else None,
                random.choice([None, "o"]),
            )
            for count in random.choice([0, 1, 2, 5, 300], random.integers(4))
        ]
        width, height = int(random.integers(0, 90)), int(random.integers(0, 20))
        ranges = {
            name: tuple(values(2)) for name in ("x_range", "y_range") if random.random() < 0.3
        }
        log, cursor = random.random() < 0.5, values(1)[0]
        lines = text(every, width, height, log=log, cursor=cursor, x_label="步 step", **ranges)
        assert [cell_len(line) for line in lines] == [width] * height
