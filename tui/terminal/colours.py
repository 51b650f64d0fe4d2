"""The colours themselves, picked by hand for each depth, dark and light.

Blue is positive and orange negative, a pair that the common kinds of colour blindness keep apart.
Converting one palette to the other depths would give muddy bands, or one grey for both signs.
"""

from dataclasses import dataclass
from itertools import pairwise

from rich.color import Color, blend_rgb

from .appearance import Depth


@dataclass(frozen=True, kw_only=True)
class Colours:
    """Each colour is a name that rich knows: `#rrggbb`, or an ANSI colour."""

    background: str = "default"
    border: str = "default"
    line: str = "default"
    selection: str = "default"
    text: str = "default"
    dim: str = "default"
    accent: str = "default"
    good: str = "default"
    bad: str = "default"
    warning: str = "default"
    series: list[str]
    """Starts with the negative colour, then the positive."""
    heat: tuple[str, ...] = ()
    """Backgrounds from -1 to +1. Like the two below, empty where the terminal owns the colours."""
    tints: tuple[tuple[str, ...], ...] = ()
    """For each series, muted backgrounds from the lowest probability to the highest."""
    shaded: bool = False
    """The tints are inks for a light shade. xterm's 256 have no dark, muted orange or blue."""
    greys: tuple[str, ...] = ()
    """From no ink to full ink."""


def _hex(colours: str) -> list[str]:
    return [f"#{colour}" for colour in colours.split()]


def _mix(start: str, end: str, share: float) -> str:
    return blend_rgb(
        Color.parse(start).get_truecolor(), Color.parse(end).get_truecolor(), share
    ).hex


def _ramp(anchors: str, steps: int) -> tuple[str, ...]:
    """The anchor colours, with `steps` equal steps from each to the next."""
    colours = _hex(anchors)
    between = (_mix(a, b, step / steps) for a, b in pairwise(colours) for step in range(steps))
    return (*between, colours[-1])


def _tints(background: str, series: list[str], *shares: float) -> tuple[tuple[str, ...], ...]:
    return tuple(tuple(_mix(background, colour, share) for share in shares) for colour in series)


def _listed(tints: str) -> tuple[tuple[str, ...], ...]:
    return tuple(tuple(_hex(group)) for group in tints.split(","))


_BRIGHT = _hex(
    "ffa24d 5cb3ff 4fd6a8 f28cc8 ecdf6a a995ff 7fe3f0 ff7a70 b5d97a c9ccd6 d1a884 d98cff"
)
_DEEP = _hex("bf5700 1667c7 00805f b83a8a 857000 6a4bd1 007d94 c42f2f 557d12 5a6070 8a5a33 9a2fc4")

_TRUECOLOR_DARK = Colours(
    background="#12151c", border="#3a4256", line="#626c85",
    selection="#2c3752", text="#dde2ee", dim="#8891a7", accent="#b9a5ff",
    good="#4fd6a8", bad="#ff7a93", warning="#ecd06a",
    series=_BRIGHT,
    heat=_ramp("ffb061 a85a1e 20242e 2465ad 7cc4ff", 4),
    tints=_tints("#12151c", ["#f5821f", "#2f8fff", *_BRIGHT[2:]], 0.11, 0.17, 0.23, 0.29, 0.35),
    greys=_ramp("12151c f2f4fa", 11),
)  # fmt: skip
_TRUECOLOR_LIGHT = Colours(
    background="#fcfcfa", border="#bfc4cf", line="#868d9c",
    selection="#d9e2f7", text="#21252f", dim="#656c7d", accent="#6a4bd1",
    good="#00805f", bad="#c42f55", warning="#8a6a00",
    series=_DEEP,
    heat=_ramp("b84e00 f9b271 f0f0ee 8fc1f2 1560bd", 4),
    tints=_tints("#fcfcfa", ["#ff8a1f", "#2f8fff", *_DEEP[2:]], 0.09, 0.15, 0.21, 0.27, 0.33),
    greys=_ramp("fcfcfa 14171f", 11),
)  # fmt: skip

# Every colour in the next two is one of xterm's 256.
_256_DARK = Colours(
    background="#121212", border="#4e4e4e", line="#6c6c6c",
    selection="#3a3a3a", text="#dadada", dim="#949494", accent="#afafff",
    good="#5fd7af", bad="#ff8787", warning="#ffd75f",
    series=_hex(
        "ffaf5f 5fd7ff 5fffaf ffafd7 ffff87 af87ff afffff ff8787 afd75f d0d0d0 d7af87 ff87ff"
    ),
    heat=tuple(_hex(
        "ffaf5f ff8700 d75f00 af5f00 875f00 262626 005f87 005faf 0087d7 00afff 87d7ff"
    )),
    tints=_listed(
        "af5f00 d75f00 ff8700, 005faf 0087d7 00afff, 00875f 00af87 00d7af, 875f87 af5faf ff87d7,"
        "878700 afaf00 d7d700, 5f5faf 875fd7 af87ff, 008787 00afaf 00d7d7, af0000 d70000 ff5f5f,"
        "5f8700 87af00 afd75f, 6c6c6c 949494 bcbcbc, 875f5f af875f d7af87, 8700af af00d7 d75fff"
    ),
    shaded=True,
    greys=_ramp("121212 eeeeee", 11),
)  # fmt: skip
_256_LIGHT = Colours(
    background="#ffffff", border="#bcbcbc", line="#8a8a8a",
    selection="#d7d7ff", text="#262626", dim="#6c6c6c", accent="#5f5fd7",
    good="#00875f", bad="#d7005f", warning="#875f00",
    series=_hex(
        "af5f00 005fd7 00875f af0087 5f5f00 5f00d7 008787 d70000 5f8700 585858 875f5f af00d7"
    ),
    heat=tuple(_hex(
        "af5f00 d75f00 ff8700 ffaf5f ffd7af eeeeee afd7ff 87d7ff 5fafff 0087d7 005fd7"
    )),
    tints=_listed(
        "ffffd7 ffd7af, d7ffff afd7ff, d7ffd7 afffd7, ffd7ff ffafff,"
        "eeeeee ffffaf, ffffff d7d7ff, eeeeee afffff, ffffff ffd7d7,"
        "eeeeee d7ffaf, ffffff dadada, eeeeee d7d7af, ffffff d7afff"
    ),
    greys=("#ffffff", *_ramp("e4e4e4 080808", 11)),
)  # fmt: skip

# ANSI has no orange. Yellow stands in on dark backgrounds, and red on light ones.
# On white, xterm's green, cyan and yellow are too pale to be seen.
_16_DARK = Colours(
    border="bright_black", line="bright_black", dim="bright_black",
    accent="bright_cyan", good="bright_green", bad="bright_red", warning="bright_yellow",
    series=["yellow", "bright_blue", "green", "bright_magenta", "cyan", "bright_red", "white"],
)  # fmt: skip
_16_LIGHT = Colours(
    border="bright_black", line="bright_black", dim="bright_black",
    accent="magenta", good="blue", bad="red", warning="magenta",
    series=["red", "blue", "black", "magenta", "bright_black", "bright_blue", "bright_red"],
)  # fmt: skip
_NONE = Colours(series=["default", "default"])

#: Each depth's colours: dark, then light.
COLOURS: dict[Depth, tuple[Colours, Colours]] = {
    "truecolor": (_TRUECOLOR_DARK, _TRUECOLOR_LIGHT),
    "256": (_256_DARK, _256_LIGHT),
    "16": (_16_DARK, _16_LIGHT),
    "none": (_NONE, _NONE),
}
