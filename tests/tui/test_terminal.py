"""The toy app in a real pty."""

import os
import re
import shlex
import shutil
import signal
import sys
import time
from pathlib import Path

import pytest

termios = pytest.importorskip("termios")

from ptydrive import Pty  # noqa: E402

TOY = [sys.executable, str(Path(__file__).with_name("toy_app.py"))]
TRUECOLOR = {"COLORTERM": "truecolor"}
READY = r"(?s)text dim.*[╯+]$"


def start(*words, **options):
    term = Pty([*TOY, *words], **options)
    try:
        term.wait_for(READY)
    except BaseException:
        term.close()
        raise
    return term


def cells(term):
    screen = term.screen
    return [[screen.buffer[y][x] for x in range(screen.columns)] for y in range(screen.lines)]


def modes_left_on(term):
    """The private modes that differ from a fresh terminal's, where only 7 and 25 are set."""
    last = dict(re.findall(rb"\x1b\[\?(\d+)([hl])", term.raw))
    return {mode for mode, state in last.items() if (state == b"h") != (mode in (b"7", b"25"))}


def is_cooked(term):
    wanted = termios.ECHO | termios.ICANON | termios.ISIG
    return termios.tcgetattr(term._open_fd())[3] & wanted == wanted


def test_the_screen_is_the_same_with_and_without_diffing():
    moves = [
        ("n", "step 1"), ("n", "step 2"), ((101, 31), r"\(101, 31\)"), ("n", "step 3"),
        ("d", "Type here"), ("字", "▊  字"), ((66, 20), r"\(66, 20\)"), ("escape", "─ grey"),
        ("l", r"l\]"), ("n", "step 4"),
    ]  # fmt: skip
    seen = set()
    with start("plain", env=TRUECOLOR) as plain, start(env=TRUECOLOR) as diffed:
        for move, sign in moves:
            for term in plain, diffed:
                term.send(move) if isinstance(move, str) else term.resize(*move)
            for term in plain, diffed:
                term.wait_for(sign)
            deadline = time.monotonic() + 5
            while cells(plain) != cells(diffed) and time.monotonic() < deadline:
                plain.pump(0.03)
                diffed.pump(0.03)
            assert diffed.text == plain.text, move
            assert cells(diffed) == cells(plain), move
            seen |= set(diffed.text)
        assert {"😀", "漢", "한"} <= seen
        assert diffed.bytes_read < plain.bytes_read / 2


@pytest.mark.parametrize(
    ("env", "kinds"),
    [
        (TRUECOLOR, {"24-bit"}),
        ({}, {"8-bit"}),
        ({"TERM": "linux", "LANG": "C"}, {"ansi"}),
        ({"NO_COLOR": "1", **TRUECOLOR}, set()),
    ],
)
def test_each_depth_sends_only_its_own_colours(env, kinds):
    patterns = {"24-bit": r"[34]8;2;\d+;\d+;\d+", "8-bit": r"[34]8;5;\d+"}
    patterns["ansi"] = r"\b(?:[349]|10)[0-7]\b"
    with start(env=env) as term:
        term.send("l", "d")
        term.wait_for("(?s)Type here.*caf")
        codes, seen = b" ".join(re.findall(rb"\x1b\[([\d;]*)m", term.raw)).decode(), set()
        for kind, pattern in patterns.items():
            codes, found = re.subn(pattern, "", codes)
            seen |= {kind} if found else set()
        assert seen == kinds
        assert term.raw.isascii() == (env.get("LANG") == "C")
        if kinds & {"24-bit", "8-bit"}:
            assert all(cell.bg != "default" for line in cells(term) for cell in line)


@pytest.mark.parametrize(
    ("ending", "status"),
    [("q", 0), ("!", 1), ("ctrl+c", 130), (signal.SIGINT, 130), (signal.SIGTERM, 143)],
)
def test_the_terminal_is_restored(ending, status, tmp_path):
    with start("play", f"save={tmp_path / 'run'}") as term:
        assert modes_left_on(term) and not is_cooked(term)
        if ending == "ctrl+c":
            term.press("d", "Type here")
        term.send(ending) if isinstance(ending, str) else term.process.send_signal(ending)
        assert term.wait_exit() == status
        assert not modes_left_on(term) and is_cooked(term)
        assert b";1R" not in term.raw  # A reply that came too late would be echoed.
    assert (tmp_path / "run").read_text().endswith(f"[{status}]" if status > 128 else "[]")


@pytest.mark.parametrize("env", [{}, {"TMUX": "1"}])
def test_a_stalled_client_that_hangs_up_loses_nothing(env, tmp_path):
    with start("play", "noise", f"save={tmp_path / 'run'}", env=TRUECOLOR | env) as term:
        seen = int(re.search(r"step (\d+)", term.text)[1])
        time.sleep(0.7)
        term.hangup()
        time.sleep(0.05)
        term.process.send_signal(signal.SIGHUP)
        assert term.wait_exit() == 129
    step, calls = (tmp_path / "run").read_text().split(" ", 1)
    assert int(step) > seen and calls == "[129]"


def test_early_keys_are_kept_and_a_silent_terminal_works_and_idles():
    with Pty(TOY, answer_queries=False) as term:
        term.send("n", "enter", "n")
        term.wait_for(r"(?s)step 2 paused  keys \[nEn\].*text dim.*╯$")
        while term.measure(0.3).bytes_read:
            assert time.monotonic() - term.started < 10, "it never falls quiet"
        term.press("n", "step 3")


@pytest.mark.skipif(not shutil.which("bash"), reason="needs a shell with job control")
def test_ctrl_z_suspends_and_fg_redraws():
    with Pty(["bash", "--norc", "--noediting", "-i"], env={"HISTFILE": os.devnull}) as term:
        term.write(shlex.join(TOY).encode() + b"\r")
        term.wait_for(READY)
        term.send("ctrl+z")
        term.wait_for_bytes(b"Stopped")
        assert not modes_left_on(term) and is_cooked(term)
        term.screen.reset()
        term.resize(90, 26)
        term.write(b"fg\r")
        term.wait_for(r"(?s)\(90, 26\).*text dim.*╯$")
        term.press("n", "step 1")
        term.send("q")
        term.wait_for_bytes(b"\x1b[?1049l")
