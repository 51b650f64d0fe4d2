"""The shadow screen against a terminal emulator, and the pacer on a simulated link."""

import random
from collections import deque
from pathlib import Path

import pyte
import pytest
from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from stepgrad.tui.terminal.appearance import Appearance
from stepgrad.tui.terminal.filters import filters_for, to_ascii
from stepgrad.tui.terminal.pacing import FIRST_SCREEN, PATIENCE, Pacer, in_multiplexer, is_local
from stepgrad.tui.terminal.palette import palette_for
from stepgrad.tui.terminal.shadow import Shadow
from textual.color import Color


def shadow_of(*lines, width=20):
    shadow = Shadow()
    shadow.forget(width, len(lines))
    draw(shadow, *lines)
    shadow.changes(1e9)
    return shadow


def draw(shadow, *lines):
    shadow.draw("\n".join(f"\x1b[{y};1H{line}" for y, line in enumerate(lines, 1)) + "\x1b[1;1H")


def test_merged_and_partly_sent_frames_end_on_the_last_frame():
    rng = random.Random(0)
    glyphs = ["a", "b", " ", "▀", "漢", "字", "😀", "e\u0301"]
    styles = ["1", "31", "1;4;44", "7;38;5;1", "38;2;1;4;7;48;2;0;0;0", "97;100"]

    def line():
        parts = [(rng.choice(styles), rng.choice(glyphs)) for _ in range(6)]
        padding = " " * (12 - sum(cell_len(glyph) for _, glyph in parts))
        return "".join(f"\x1b[{style}m{glyph}\x1b[0m" for style, glyph in parts) + padding

    def cells(screen):
        return [[screen.buffer[y][x] for x in range(13)] for y in range(4)]

    shadow, diffed, lines = Shadow(), pyte.Screen(13, 4), [line() for _ in range(4)]
    shadow.forget(13, 4)
    for _ in range(150):
        for _ in range(3):
            lines[rng.randrange(4)] = line()
            draw(shadow, *lines)
            pyte.ByteStream(diffed).feed(shadow.changes(rng.choice([0, 1, 100])))
        pyte.ByteStream(diffed).feed(shadow.changes(1e9))
        direct = pyte.Screen(13, 4)
        pyte.Stream(direct).feed("\r\n".join(lines))
        assert cells(diffed) == cells(direct)


def test_only_changed_cells_are_sent():
    shadow = shadow_of("step 41 paused", "loss")
    draw(shadow, "step 41 paused", "loss")
    assert shadow.changes(1e9) == b""
    draw(shadow, "step 42 paused", "loss")
    assert shadow.changes(1e9) == b"\x1b[1;7H2\x1b[m\x1b[1;1H"


def test_half_a_wide_character_becomes_a_blank():
    shadow = shadow_of("abcd", width=5)
    draw(shadow, "漢字語")
    shadow.draw("\x1b[1;2Hx")
    screen = pyte.Screen(5, 1)
    pyte.ByteStream(screen).feed(shadow.changes(1e9))
    assert screen.display == [" x字 "]


def test_the_head_goes_first_then_rows_that_were_still():
    shadow = shadow_of("a", "a", "a", "a")
    draw(shadow, "a", "b", "b", "a")
    shadow.changes(1e9)
    draw(shadow, "a", "X", "Y", "Z")
    assert [shadow.changes(limit)[6:7] for limit in (0, 0, 1, 1)] == [b"X", b"", b"Z", b"Y"]


def test_controls_in_text_never_reach_the_terminal():
    shadow = shadow_of("a")
    draw(shadow, "\x1b]0;title\x07\x9b2J")
    assert b"\x1b]" not in (sent := shadow.changes(1e9)) and b"\x07" not in sent and sent.isascii()


@pytest.mark.parametrize("text", ["漢字😀", "e\u0301\u200d", "👩‍👩‍👧 ❤️", "\u0301a\x1b", "½ﬁＡ"])
def test_ascii_keeps_the_width(text):
    plain = to_ascii(text)
    assert plain.isascii() and plain.isprintable() and len(plain) == cell_len(text)


def test_everything_that_is_drawn_has_a_stand_in():
    root = Path(__file__).parents[3]
    # These hold characters to look for in users' data, not to draw.
    readers = [root / "engine/data", root / "engine/features", root / "tui/terminal/shadow.py"]
    drawn = {*map(chr, range(0x2500, 0x25A0)), *map(chr, range(0x2800, 0x2900))}
    for pattern in "tui/**/*.py", "engine/**/*.py", "scenarios/library/*/*.toml":
        for path in root.glob(pattern):
            if not any(map(path.is_relative_to, readers)):
                drawn |= set(path.read_text(encoding="utf-8"))
    assert "✗" in drawn
    assert not {glyph for glyph in drawn if not glyph.isascii() and "?" in to_ascii(glyph)}
    assert to_ascii("▁▂▃▄▅▆▇█") == "_.--==##"
    assert to_ascii("╭─ naïve x² ✓") == "+- naive x2 v"


def test_gaps_join_the_text_before_them_unless_they_would_look_different():
    palette = palette_for(Appearance())
    pieces = [
        ("a", palette.dim),
        (" ", None),
        (" ", palette.selected),
        ("b", Style(underline=True)),
    ]
    line = [Segment(*piece) for piece in [*pieces, (" ", None), ("c", palette.dim)]]
    (paint,) = filters_for(palette)
    assert [part.text for part in paint.apply(line, Color(0, 0, 0))] == ["a ", " ", "b", " ", "c"]


def flood(pacer, speed, round_trip, answers=True, seconds=20):
    """Send all that the pacer allows. Gives the rate, and the worst delay once it has settled."""
    replies, free_at, total, worst = deque(), 0.0, 0, 0.0
    for tick in range(seconds * 200):
        now = tick / 200
        while replies and replies[0] <= now:
            replies.popleft()
            pacer.replied(now)
        if room := pacer.room(now):
            for size in [0] * (not pacer.questions) + [min(int(room) + 200, 9000)]:
                free_at = max(free_at, now) + size / speed
                if pacer.asks and answers:
                    replies.append(free_at + round_trip)
                pacer.sent(now, size)
                total += size
            if now > 5:
                worst = max(worst, free_at + round_trip - now)
    return (total - FIRST_SCREEN) / seconds, worst


@pytest.mark.parametrize(
    ("speed", "round_trip", "least", "delay"),
    [(1e8, 0, 40e3, 0.01), (1e7, 0.3, 35e3, 0.31), (32e3, 0.05, 24e3, 0.2), (7e3, 0.1, 5e3, 0.35)],
)
def test_the_link_is_used_but_never_flooded(speed, round_trip, least, delay):
    rate, worst = flood(Pacer(ask=True), speed, round_trip)
    assert least < rate < 50e3 and worst < delay


@pytest.mark.parametrize("ask", [False, True])
def test_without_replies_the_rate_is_low_and_fixed(ask):
    pacer = Pacer(ask=ask)
    rate, worst = flood(pacer, 32e3, 0.05, answers=False)
    assert 14e3 < rate < 17e3 and worst < 0.2 and not pacer.asks


def test_a_key_may_overdraw_the_budget():
    pacer = Pacer(ask=False)
    pacer.sent(0, FIRST_SCREEN + 2000)
    assert not pacer.room(0)
    pacer.key_pressed(0)
    assert pacer.room(0)


def test_lost_replies_do_not_freeze_the_screen():
    pacer = Pacer(ask=True)
    pacer.sent(0, 0)
    pacer.replied(0.05)
    pacer.sent(1, 9000)
    assert not pacer.room(2) and pacer.wait(2) == PATIENCE - 1
    assert pacer.room(1 + PATIENCE)


def test_multiplexers_are_recognised():
    assert in_multiplexer({"TMUX": "x"}) and in_multiplexer({"TERM": "screen.xterm-256color"})
    assert not in_multiplexer({"TERM": "xterm-256color"})


def test_only_a_terminal_that_shows_itself_counts_as_local():
    own = {"COLORTERM": "truecolor"}
    assert is_local(own)
    assert not any(map(is_local, ({}, own | {"SSH_CONNECTION": "x"}, own | {"TMUX": "x"})))


def test_a_terminal_that_seems_local_is_still_not_flooded():
    assert flood(Pacer(ask=True, budget=False), 1e8, 0)[0] > 500e3
    assert flood(Pacer(ask=True, budget=False), 32e3, 0.05)[1] < 0.2
