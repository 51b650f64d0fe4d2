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
    lines = text([series([0, 1])])
    assert ink(lines[-2])[0] == lines[-2].index("┤") + 1
    assert ink(lines[0])[-1] == 59
    assert len({column for line in lines for column in ink(line)}) == 55


@pytest.mark.parametrize("kind", ["line", "dashed"])
@pytest.mark.parametrize("at", [0, 4000, 4200, 9999])
def test_one_spike_in_ten_thousand_points_shows(kind, at):
    y = np.zeros(10_000)
    y[at] = 1
    (column, *_) = ink(text([series(y, kind)])[0])
    assert column == pytest.approx(5 + 55 * at / 10_000, abs=1.5)


def test_labels_are_round_and_short():
    lines = text([series([3, 16384], x=[0, 2000])], x_label="step")
    assert y_labels(lines) == ["20k", "15k", "10k", "5k", "0"]
    assert lines[-1].split() == ["step", "0", "500", "1k", "1.5k", "2k"]


def test_zero_lies_at_the_bottom_of_a_log_axis():
    lines = text([series([1, 0.1, 0])], log=True)
    assert y_labels(lines) == ["1", "0.1", "0.01"]
    assert ink(lines[-2])[-1] == 59


@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize("value", [0, 1, -3, 1e-320, 1e308])
def test_a_constant_is_one_flat_line(value, log):
    (line,) = filter(ink, text([series([value] * 5)], log=log))
    assert len(ink(line)) > 50


def test_a_point_sits_beside_its_label_and_above_the_cursor():
    point = series([0.4], "points", x=[30], glyph="x")
    lines = text([point], x_range=(0, 100), y_range=(0, 1), cursor=30)
    (line,) = (line for line in lines if "x" in line)
    assert y_labels([line]) == ["0.4"]
    assert line.index("x") == lines[-1].index("▲")


def test_kinds_differ_without_colour():
    y = np.linspace(1, 0, 50) ** 2
    kinds = [series(y), series(y, "dashed"), series(y, "points"), series(y, glyph="o")]
    assert len({tuple(text([one])) for one in kinds}) == 4


def test_plotext_is_not_loaded_until_there_is_a_line():
    code = """if True:
        import sys
        from stepgrad.tui.terminal.appearance import Appearance
        from stepgrad.tui.terminal.palette import palette_for
        from stepgrad.tui.drawing.chart import Series, draw_chart
        palette = palette_for(Appearance())
        for x in [], [0], [0, 1]:
            draw_chart([Series(x, x, palette.train)], 40, 9, palette, cursor=0)
            print("plotext" in sys.modules)"""
    output = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert output.split() == ["False", "False", "True"]


@pytest.mark.filterwarnings("error")
def test_any_data_fills_the_given_size_exactly():
    random = np.random.default_rng(0)
    odd = [np.nan, np.inf, -np.inf, 0, 1, -1, 1e308, -1e308, 5e-324, 1e-300, 1 + 1e-15]

    def values(count):
        scale, offset = 10.0 ** random.integers(-30, 30, 2)
        usual = random.normal(size=count) * scale + random.choice([0, offset])
        share = random.choice([0, 0.1, 1])
        return np.where(random.random(count) < share, random.choice(odd, count), usual)

    for _ in range(600):
        every = [
            series(
                values(count),
                random.choice(["line", "dashed", "points"]),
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
