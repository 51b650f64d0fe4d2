import os
import subprocess
import sys
from itertools import product

import numpy as np
import pytest
from rich.color import Color
from rich.style import Style
from stepgrad.tui.drawing import picture
from stepgrad.tui.terminal.appearance import Appearance, detect
from stepgrad.tui.terminal.palette import palette_for

BOTH = (False, True)
LOOKS = [Appearance(*parts) for parts in product(("truecolor", "256", "16", "none"), BOTH, BOTH)]
RICH = [
    appearance
    for appearance in LOOKS
    if appearance.depth in ("truecolor", "256") and not appearance.ascii
]
POOR = [appearance for appearance in LOOKS if appearance not in RICH]
COLOURED = [appearance for appearance in LOOKS if appearance.depth != "none"]
XTERM = [
    "000000", "cd0000", "00cd00", "cdcd00", "0000ee", "cd00cd", "00cdcd", "e5e5e5",
    "7f7f7f", "ff0000", "00ff00", "ffff00", "5c5cff", "ff00ff", "00ffff", "ffffff",
]  # fmt: skip
ROLES = ("text", "dim", "title", "accent", "positive", "negative", "good", "bad", "warning", "key")


def contrast(one: Color, other: Color):
    """As WCAG 2 defines it."""
    rgb = np.array([one.get_truecolor(), other.get_truecolor()]) / 255
    linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    light = linear @ [0.2126, 0.7152, 0.0722] + 0.05
    return light.max() / light.min()


def cells(lines):
    return [[(glyph, part.style) for part in line for glyph in part.text] for line in lines]


@pytest.mark.parametrize(
    ("environ", "depth"),
    [
        ({"TERM": "xterm-256color", "COLORTERM": "truecolor"}, "truecolor"),
        ({"TERM": "xterm-ghostty"}, "truecolor"),
        ({"TERM": "screen-256color", "COLORTERM": "truecolor", "STY": "1.pts"}, "256"),
        ({"TERM": "tmux-256color", "NO_COLOR": ""}, "256"),
        ({"TERM": "linux"}, "16"),
        ({"TERM": "xterm", "COLORTERM": "truecolor", "NO_COLOR": "1"}, "none"),
    ],
)
def test_depth(environ, depth):
    assert detect(environ).depth == depth


def test_choices_beat_the_environment():
    environ = {"TERM": "xterm", "COLORFGBG": "0;default;15", "LANG": "de_DE.ISO-8859-1"}
    assert detect(environ) == Appearance("16", light=True, ascii=True)
    assert detect(environ, theme="dark", ascii=False) == Appearance("16")
    assert not detect({"COLORFGBG": "15;0"}).light


@pytest.mark.skipif(sys.platform != "linux", reason="locales differ by system")
@pytest.mark.parametrize(
    ("locale", "ascii"),
    [
        ({}, True),
        ({"LANG": "C"}, True),
        ({"LANG": "C.UTF-8", "LC_ALL": "POSIX"}, True),
        ({"LANG": "C", "LC_CTYPE": "C.UTF-8"}, False),
        ({"LANG": "xx_XX.utf8"}, False),
    ],
)
def test_ascii_follows_the_users_locale_not_pythons(locale, ascii):
    code = "import os, stepgrad.tui.terminal.appearance as m; print(m.detect(os.environ).ascii)"
    environ = {k: v for k, v in os.environ.items() if not k.startswith(("LC_", "LANG"))} | locale
    output = subprocess.check_output([sys.executable, "-c", code], env=environ, text=True)
    assert output.strip() == str(ascii)


@pytest.mark.parametrize("appearance", RICH, ids=str)
def test_text_can_be_read(appearance):
    palette = palette_for(appearance)
    background = Color.parse(palette.theme.background)
    for style in [getattr(palette, role) for role in ROLES] + list(map(palette.series, range(12))):
        assert style.bgcolor is None
        assert contrast(style.color, background) >= 4, style
    for style in [palette.badge, *map(palette.heat, np.linspace(-1, 1, 41))]:
        assert contrast(style.color, style.bgcolor) >= 4.5, style


def seen(style: Style, palette) -> tuple[Color, Color]:
    """A style's ink and paper. Where the terminal owns the colours, they are xterm's."""
    usual = palette.colours.text, palette.colours.background
    if palette.theme.ansi:
        usual = ("#000000", "#ffffff") if palette.appearance.light else ("#e5e5e5", "#000000")

    def shown(colour: Color | None, otherwise: str) -> Color:
        if colour is None or colour.is_default:
            return Color.parse(otherwise)
        return Color.parse(f"#{XTERM[colour.number]}") if colour.is_system_defined else colour

    return shown(style.color, usual[0]), shown(style.bgcolor, usual[1])


def meaningful(palette):
    return [getattr(palette, role) for role in (*ROLES, "line")] + [*map(palette.series, range(12))]


@pytest.mark.parametrize("appearance", COLOURED, ids=str)
def test_lines_and_marks_have_a_contrast_of_three_to_one(appearance):
    palette = palette_for(appearance)
    for style in [*meaningful(palette), palette.badge, *map(palette.heat, np.linspace(-1, 1, 41))]:
        assert contrast(*seen(style, palette)) >= 3, style


@pytest.mark.parametrize("appearance", COLOURED, ids=str)
def test_they_keep_that_contrast_on_every_shade_of_every_picture(appearance):
    palette, count = palette_for(appearance), 60
    ramp = np.tile(np.linspace(0, 1, count), (2, 1))
    classes, strength = np.tile(np.divmod(np.arange(count), 5), (1, 2)).reshape(2, 2, count)
    for style in meaningful(palette):
        marks = {(0, column): ("●", style) for column in range(count)}
        pictures = [
            *picture.signed(palette, 2 * ramp - 1, marks),
            *picture.grey(palette, ramp, marks),
            *picture.regions(palette, classes, strength / 4, marks),
        ]
        for shown in {part.style for line in pictures for part in line}:
            assert contrast(*seen(shown, palette)) >= 3, (style, shown)


@pytest.mark.parametrize("appearance", RICH, ids=str)
def test_blue_is_positive_and_orange_negative(appearance):
    palette = palette_for(appearance)
    for size in np.linspace(0.1, 1, 10):
        warm, cool = (palette.heat(value).bgcolor.triplet for value in (-size, size))
        assert warm.red > warm.blue and cool.blue > cool.red
    for sure in 0, 1:
        (pair,) = cells(picture.regions(palette, np.array([[0, 1]] * 2), np.full((2, 2), sure)))
        warm, cool = ((style.bgcolor or style.color).triplet for _, style in pair)
        assert warm.red > warm.blue and cool.blue > cool.red


@pytest.mark.parametrize("light", BOTH)
def test_the_256_palette_holds_only_xterms_colours(light):
    palette = palette_for(Appearance("256", light))
    xterm = {Color.from_ansi(number).get_truecolor().hex for number in range(16, 256)}
    colours = palette.colours
    used = {value for value in vars(colours).values() if isinstance(value, str)}
    assert used.union(colours.series, colours.heat, colours.greys, *colours.tints) <= xterm


@pytest.mark.parametrize("appearance", LOOKS, ids=str)
def test_sign_size_and_class_need_no_colour(appearance):
    palette = palette_for(appearance)
    glyphs = [palette.heat_glyph(value) for value in (-1, -0.6, -0.2, 0, 0.2, 0.6, 1)]
    markers = [palette.marker(index) for index in range(30)]
    assert len(set(glyphs)) == 7 and len(set(markers)) == 30
    assert "".join(glyphs + markers).isascii() == appearance.ascii
    assert len({palette.heat(value) for value in (-1, -0.3, 0, 0.3, 1)}) == 5
    assert palette.heat(np.nan) == palette.heat(0) and palette.heat(np.inf) == palette.heat(1)


@pytest.mark.parametrize("appearance", POOR, ids=str)
def test_pictures_fall_back_to_glyphs(appearance):
    palette = palette_for(appearance)
    signs = picture.signed(palette, np.array([[-1, -0.3, 0, 0.3, 1]] * 2))
    classes = picture.regions(palette, np.array([range(12)] * 2), np.zeros((2, 12)))
    greys = picture.grey(palette, np.array([[0, 0.5, 1]] * 2))
    for lines, count in (signs, 5), (classes, 12), (greys, 3):
        glyphs = {glyph for glyph, _ in cells(lines)[0]}
        assert len(glyphs) == count
        assert "".join(glyphs).isascii() or not appearance.ascii


def test_half_blocks_show_both_samples_and_marks_keep_the_background():
    palette = palette_for(Appearance())
    field = np.random.default_rng(0).choice([-1, 0, 1], (8, 9))
    marks = dict.fromkeys([(0, 0), (1, 8), (2, 0), (3, 8), (9, 9), (-1, 2)], ("x", palette.good))
    for row, line in enumerate(cells(picture.signed(palette, field, marks))):
        assert len(line) == 9
        for column, (glyph, style) in enumerate(line):
            top, bottom = (palette.heat(v).bgcolor for v in field[2 * row : 2 * row + 2, column])
            if (row, column) in marks:
                assert (glyph, style.bgcolor) == ("x", top)
            else:
                assert (style.color if glyph == "▀" else style.bgcolor) == top
                assert style.bgcolor == bottom


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("appearance", LOOKS, ids=str)
@pytest.mark.parametrize("shape", [(0, 0), (2, 0), (2, 1), (6, 7)])
def test_pictures_take_any_values(appearance, shape):
    palette, random = palette_for(appearance), np.random.default_rng(1)
    field = random.choice([np.nan, np.inf, -np.inf, 1e308, -5, 0.5], shape)
    marks = {(0, 0): ("x", Style())}
    for lines in (
        picture.signed(palette, field, marks),
        picture.grey(palette, field),
        picture.regions(palette, random.integers(100, size=shape), field, marks),
    ):
        assert [len(line) for line in cells(lines)] == [shape[1]] * (shape[0] // 2)
