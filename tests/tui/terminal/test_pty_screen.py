"""The real trainer in a real pty: what reaches the terminal, and the state it is left in."""

import os
import re
import shlex
import shutil
import subprocess
import time

import pytest
from ptydrive import PLAIN, Pty, stepgrad

TRUECOLOR = {"COLORTERM": "truecolor"}
WORDS = ["漢字かな", "😀🎉", "cafe\u0301", "한글", "[/b]"]
# A new title, a cleared screen in both spellings, and a write to the clipboard.
ESCAPES = ["\x1b]0;owned\x07", "\x1b[2J", "\x9b2J", "\x1b]52;c;aGk=\x07"]


@pytest.fixture
def awkward(tmp_path):
    """Arguments that open a file with wide characters and escape sequences all over it."""
    labels = "好", "bad\x1b[5m"
    rows = [
        f"{WORDS[n % 5]} row {n} {ESCAPES[n % 4]} {WORDS[n % 3]} ends,{labels[n % 2]}"
        for n in range(40)
    ]
    (tmp_path / "odd.csv").write_text("\n".join(["text\x1b[2J,label", *rows]), encoding="utf-8")
    return str(tmp_path / "odd.csv"), "--target", "label"


def test_early_keys_are_kept_and_a_terminal_that_never_answers_works_and_idles():
    with Pty(stepgrad("xor", "--set", "train.epochs=99999"), answer_queries=False) as term:
        term.write(b"nn:next 5\rN")
        term.wait_for(r"step 6 .*paused")
        assert not term.is_restored
        term.press("n", "step 7 ")
        term.press("N", "step 6 ")
        term.press("space", r"step \d\d+ .*running")
        term.press("space", "paused")
        while term.measure(0.4).bytes_read:
            assert time.monotonic() - term.started < 20, "it never falls quiet"
        term.send("q")
        assert term.wait_exit() == 0 and term.is_restored


def test_the_screen_is_the_same_with_and_without_diffing(awkward):
    closed = r"(?s)\A(?!.*┏━ (help|settings|command search)).*q quit"
    moves = [
        ("", "step 0 "), ("n", "step 1 "), ("4", "😀"), ((121, 35), r"\A.{100,}paused"),
        ("?", "┏━ help"), ("escape", closed), ("m", "┏━ settings"), ((66, 20), "┏━ settings"),
        ("escape", closed), ("ctrl+p", "┏━ command search"), ("字", "> 字"), ("escape", closed),
        (":", "^ : "), ("😀", ":😀"), ("escape", closed), ((30, 9), "too small"),
        ((80, 24), "q quit"), ("T", "q quit"), ("5", r"\A.*\n. (templates|features)"),
        ("1", ". loss  "), ("n", "step 2 "),
    ]  # fmt: skip
    seen = set()
    with (
        Pty(stepgrad(*awkward, first=PLAIN), env=TRUECOLOR) as plain,
        Pty(stepgrad(*awkward), env=TRUECOLOR) as diffed,
    ):
        for move, sign in moves:
            for term in (plain, diffed) * bool(move):
                term.send(move) if isinstance(move, str) else term.resize(*move)
            for term in plain, diffed:
                term.wait_for(sign)
            deadline = time.monotonic() + 5
            while plain.cells != diffed.cells and time.monotonic() < deadline:
                plain.pump(0.02)
                diffed.pump(0.02)
            assert diffed.text == plain.text, move
            assert diffed.cells == plain.cells, move
            seen |= set(diffed.text)
        assert {"😀", "漢", "한", "\ufffd"} <= seen
        assert diffed.bytes_read < plain.bytes_read / 2
        for term in plain, diffed:
            for sequence in [*ESCAPES, "\x1b[5m"]:
                assert sequence.encode() not in term.raw


def test_any_size_keeps_the_state():
    with Pty(stepgrad("circle")) as term:
        term.write(b"nnn3:goto 1")
        term.wait_for(r"(?s)step 3 .*:goto 1")
        for size in (1, 1), (300, 2), (2, 90), (50, 14), (200, 60):
            term.resize(*size)
            term.pump(0.1)
        term.resize(49, 14)
        term.wait_for("too small: 49x14")
        term.resize(80, 24)
        term.wait_for(r"(?s)step 3 .*:goto 1")
        term.write(b"2\r")
        term.wait_for(r"step 12 .*\n. weights")


@pytest.mark.parametrize(
    ("name", "env", "kinds"),
    [
        ("xor", TRUECOLOR, {"24-bit"}),
        ("three-classes", {"LANG": "C"}, {"8-bit"}),
        ("circle", {"TERM": "linux"}, {"ansi"}),
        ("sarcasm", {"NO_COLOR": "1", "LANG": "C", **TRUECOLOR}, set()),
    ],
)
def test_every_view_sends_only_what_the_terminal_has(name, env, kinds):
    patterns = {"24-bit": r"[34]8;2;\d+;\d+;\d+", "8-bit": r"[34]8;5;\d+"}
    patterns["ansi"] = r"\b(?:[349]|10)[0-7]\b"
    titles = "graph", "weights", "examples", "(templates|features)", "runs"
    with Pty(stepgrad(name, "--fps", "60"), env=env) as term:
        term.send("n")
        term.wait_for("step 1 ")
        for key, title in zip("23456", titles, strict=True):
            term.press(key, rf"\A.*\n. {title}")
            term.send("T")
            term.pump(0.1)
        term.press("?", r"^.. help")
        codes, seen = b" ".join(re.findall(rb"\x1b\[([\d;]*)m", term.raw)).decode(), set()
        for kind, pattern in patterns.items():
            codes, found = re.subn(pattern, "", codes)
            seen |= {kind} if found else set()
        assert seen == kinds
        assert term.raw.isascii() == (env.get("LANG") == "C" or env.get("TERM") == "linux")
        if kinds & {"24-bit", "8-bit"}:
            assert all(cell.bg != "default" for line in term.cells for cell in line)


def test_without_a_terminal_that_can_draw_it_says_what_to_do():
    piped = subprocess.run(stepgrad("xor"), input="", capture_output=True, text=True, timeout=20)
    with Pty(stepgrad("xor"), env={"TERM": "dumb"}) as dumb:
        assert piped.returncode == dumb.wait_exit() == 2
    for said in piped.stderr, dumb.raw.decode():
        assert "ssh -t" in said and "stepgrad train xor" in said and "\x1b" not in said


def test_a_bad_scenario_is_explained_on_a_restored_terminal():
    with Pty(stepgrad("xor", "--set", "train.rat=1")) as term:
        assert term.wait_exit(20) == 2 and term.is_restored
        said = term.raw.rpartition(b"\x1b[?1049l")[2]
        assert b"train.rat" in said and b"rate" in said and b"Traceback" not in said
        assert b";1R" not in term.raw  # A reply that came too late would be echoed.


def test_a_plugins_printing_stays_off_the_screen(tmp_path):
    (tmp_path / "noisy.py").write_text("print('scribble', flush=True)")
    with Pty(stepgrad("xor", "--plugin", str(tmp_path / "noisy.py"))) as term:
        term.wait_for("step 0 ")
        assert b"scribble" not in term.raw


@pytest.mark.skipif(not shutil.which("bash"), reason="needs a shell with job control")
def test_ctrl_z_suspends_and_fg_redraws():
    with Pty(["bash", "--norc", "--noediting", "-i"], env={"HISTFILE": os.devnull}) as term:
        term.write(shlex.join(stepgrad("xor")).encode() + b"\r")
        term.wait_for("step 0 ")
        term.press("n", "step 1 ")
        term.send("ctrl+z")
        term.wait_for_bytes(b"Stopped")
        assert term.is_restored
        term.screen.reset()
        term.resize(100, 26)
        term.write(b"fg\r")
        term.wait_for(r"(?s)\A[^\n]{90,}paused.*q quit")
        term.press("n", "step 2 ")
        term.send("q")
        term.wait_for_bytes(b"\x1b[?1049l")


def test_a_key_right_after_escape_follows_it():
    with Pty(stepgrad("xor")) as term:
        term.wait_for("step 0 ")
        term.press("?", "┏━ help")
        term.send("escape", "n")
        term.wait_for(r"(?s)\A(?!.*┏━ help).*step 1 ")


def test_an_old_style_click_far_to_the_right_is_a_click():
    with Pty(stepgrad("xor"), cols=200, rows=40) as term:
        term.wait_for("╭ boundary")
        position = bytes([32 + 150, 32 + 2])  # on that pane's top border
        term.write(b"\x1b[M " + position + b"\x1b[M#" + position + b"n")
        term.wait_for(r"(?s)step 1 .*┏ boundary")


@pytest.mark.skipif(not shutil.which("screen"), reason="needs GNU screen")
def test_quitting_in_gnu_screen_leaves_nothing_behind(tmp_path):
    (tmp_path / "sockets").mkdir(0o700)
    (tmp_path / "screenrc").write_text("autodetach off\n")  # so that it ends with the terminal
    script = f"{shlex.join(stepgrad('xor'))}; echo back in the shell; read line"
    command = ["screen", "-c", str(tmp_path / "screenrc"), "-S", "t", "sh", "-c", script]
    with Pty(command, env={"SCREENDIR": "sockets"}, cwd=tmp_path) as term:
        term.wait_for(r"(?s)step 0 .*q quit", 30)
        term.press("q", "back in the shell")
        left = term.text
        term.send("enter")
        assert term.wait_exit() == 0
    assert left.split() == ["back", "in", "the", "shell"]
