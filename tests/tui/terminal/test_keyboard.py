"""The terminal's bytes give the same keys, clicks and pastes, however the link splits them."""

import pytest
from stepgrad.tui.terminal.keyboard import Keyboard
from textual import events

CASES = {
    b"\x1bn": ["escape", "n"],
    b"\x1b\x1b\r": ["escape", "escape", "enter"],
    b"\x1b\x1b[A\x1bOP\x1b[Z\x1b[1;5C": ["escape", "up", "f1", "shift+tab", "ctrl+right"],
    b"\x1b[[An": ["f1", "n"],
    b"\x1b[": ["escape", "left_square_bracket"],
    "\x1bé漢".encode(): ["escape", "é", "漢"],
    b"\x1b[M \x91qn": [("MouseDown", 112, 80), "n"],
    b"\x1b[M#\xc3\xa9\x1b[M`\xff!": [("MouseUp", 162, 136), ("MouseScrollUp", 222, 0)],
    b"\x1b[M \x00!q": ["q"],
    b"\x1b[<0;120;3Mq": [("MouseDown", 119, 2), "q"],
    b"\x1b[12;40Rq": [("CursorPosition", 39, 11), "q"],
    b"\x1b[200~a\x1bq\nb\x1b[201~\x1bn": [("Paste", "aq\nb"), "escape", "n"],
}


def heard(*reads):
    keyboard = Keyboard()
    messages = [message for data in reads for message in keyboard.feed(data)]
    return [described(message) for message in [*messages, *keyboard.silence()]]


def described(message):
    if isinstance(message, events.Key):
        return message.key
    if isinstance(message, events.Paste):
        return "Paste", message.text
    return type(message).__name__, message.x, message.y


@pytest.mark.parametrize("data", CASES)
def test_any_split_gives_the_same_events(data):
    for cut in range(len(data)):
        assert heard(data[:cut], data[cut:]) == CASES[data], cut
    assert heard(*(bytes([byte]) for byte in data)) == CASES[data]


def test_alt_backspace_is_one_key_only_if_it_comes_at_once():
    assert heard(b"\x1b\x7f") == ["ctrl+w"]
    assert heard(b"\x1b", b"\x7f") == ["escape", "backspace"]


def test_a_pause_in_a_paste_presses_no_key():
    keyboard = Keyboard()
    assert not [*keyboard.feed(b"\x1b[200~q\x1b"), *keyboard.silence()]
    assert list(map(described, keyboard.feed(b"[201~"))) == [("Paste", "q")]
