"""In a real terminal, keys and pastes that are sent before a dialog exists all reach it."""

import pytest
from driving import trainer
from ptydrive import KEYS, Pty, stepgrad

DOWN, RIGHT, PALETTE, OPEN = (KEYS[key] for key in ("down", "right", "ctrl+p", "ctrl+o"))


def pasted(text):
    return b"\x1b[200~" + text + b"\x1b[201~"


pytestmark = pytest.mark.usefixtures("scratch")


def test_ahead_of_the_settings_the_command_search_the_help_and_a_question(tmp_path):
    (tmp_path / "mine").write_text("precious")
    with Pty(stepgrad("xor")) as term:
        term.write(
            b"m3" + pasted(b" 2\n") + DOWN + RIGHT + b"\r"
            + PALETTE + b"end of " + pasted(b"this epoch") + b"\r"
            + b"?" + DOWN + b"xn"
            + b"wmine\ry"
            + b"?" + pasted(b"next 10") + b"\r"
        )  # fmt: skip
        term.wait_for(r"\A.*2-3-2-1 relu.*step 15 ", 30)
        term.send("q")
        assert term.wait_exit(20) == 0
    assert (tmp_path / "mine").read_text().startswith("{")


def test_ahead_of_the_picker_its_files_and_their_columns(tmp_path):
    rows = "".join(f"{n},{'ab'[n % 2]},{n % 3}\n" for n in range(12))
    (tmp_path / "shop.csv").write_text(f"size,kind,shelf\n{rows}")
    with Pty(stepgrad()) as term:
        term.write(b"na" + pasted(b"nd") + b"\rnn")
        term.wait_for(r"\A nand .*step 2 ", 30)
        term.write(OPEN + OPEN + pasted(b"shop.csv") + b"\rkind\r:print data.target\r")
        term.wait_for(r'data.target = "?kind', 30)


def test_a_dialog_that_is_left_open_sends_nothing():
    with Pty(stepgrad("xor")) as term:
        term.send("m")
        term.wait_for("esc cancel", 30)
        quiet = any(not term.measure(0.7).bytes_read for _ in range(10))
        assert quiet, "a cursor that blinks would do so twice a second"


def test_the_terminals_own_clicks_and_wheel_reach_a_dialog():
    with Pty(stepgrad("xor")) as term:
        term.send("?")
        term.wait_for("play or pause", 30)
        term.write(b"\x1b[<65;20;10M" * 5)
        term.wait_for(r"(?s)\A(?!.*play or pause).*esc close")
        term.send("x", "ctrl+p")
        term.wait_for(r"next \[N\](?s:.*)enter run")
        row = 1 + next(y for y, line in enumerate(term.text.splitlines()) if "next [N]" in line)
        term.write(b"\x1b[<0;6;%dM\x1b[<0;6;%dm" % (row, row))
        term.wait_for("step 1 ")


def test_a_burst_of_keys_moves_through_a_list_that_is_not_yet_drawn():
    with trainer("sarcasm") as ui:
        ui.press("5", "down", "down", "enter")
        assert [row.enabled for row in ui.content("templates").templates] == [True, True, False]
        ui.press("6", "home", "enter")
        assert (ui.status.run, ui.status.runs) == (1, 2)
