"""Turns the terminal's bytes into keys and clicks, mending what Textual's parser gets wrong.

That parser reads Escape and the next key as one Alt key, which nothing here uses. It also takes
text, whereas an old-style mouse report is bytes that are not UTF-8 past column 95.
"""

import codecs
import re
from collections.abc import Generator, Iterator

from textual import constants, events
from textual._xterm_parser import XTermParser
from textual.message import Message

_ESCAPE = b"\x1b"
_PASTE_START, _PASTE_END = b"\x1b[200~", b"\x1b[201~"
_OLD_MOUSE = re.compile(rb"\x1b\[M(.)(.)(.)", re.DOTALL)
# Escape itself, or the start of an old-style mouse report or of any other sequence.
_UNFINISHED = re.compile(rb"\x1b(?:O|\[(?:M.{0,2}|\[|[0-?]{0,32}))?\Z", re.DOTALL)
_SEQUENCE = re.compile(rb"\x1b(?:\[(?:\[[A-E]|[0-?]*[ -/]*[$@-Z^a-z~])|O[0-9A-Za-z])")
_WORD_KEYS = (b"\x1b\x7f", b"\x1bb", b"\x1bf")  # Alt+Backspace, and Option+arrow on a Mac
_SLOW_LINK = 1.0  # seconds to wait for the rest of what is clearly a sequence


class Keyboard:
    def __init__(self) -> None:
        self._parser = XTermParser()
        self._decode = codecs.getincrementaldecoder("utf-8")("ignore").decode
        self._held = b""
        self._pasting = False

    @property
    def patience(self) -> float:
        """The seconds of silence after which to call `silence`."""
        return _SLOW_LINK if len(self._held) > 2 else constants.ESCAPE_DELAY + 0.005

    def feed(self, data: bytes) -> Iterator[Message]:
        if data in _WORD_KEYS and not self._held:
            yield from self._parse(data)
            return
        rest, self._held = self._held + data, b""
        while rest:
            before, escape, after = rest.partition(_ESCAPE)
            yield from self._parse(before)
            rest = escape + after
            if not rest or _UNFINISHED.match(rest):
                self._held = rest
                return
            rest = rest[(yield from self._escaped(rest)) :]

    def silence(self) -> Iterator[Message]:
        """Only the silence after it tells the Escape key from the start of a sequence."""
        yield from self._parser.tick()
        if self._pasting:
            return
        held, self._held = self._held, b""
        if 0 < len(held) <= 2 or held == b"\x1b[[":  # anything longer is a report that was cut off
            yield events.Key("escape", "\x1b")
            yield from self._parse(held[1:])

    def _escaped(self, data: bytes) -> Generator[Message, None, int]:
        """Read what begins with an escape byte, and return how many bytes that was."""
        if self._pasting:
            if not data.startswith(_PASTE_END):
                return 1  # an escape byte has no place in pasted text
            self._pasting = False
        if click := _OLD_MOUSE.match(data):
            yield from self._parse(_modern_report(*(ord(byte) - 32 for byte in click.groups())))
            return click.end()
        if sequence := _SEQUENCE.match(data):
            self._pasting = sequence[0] == _PASTE_START
            yield from self._parse(sequence[0])
            return sequence.end()
        yield events.Key("escape", "\x1b")
        return 1

    def _parse(self, data: bytes) -> Iterator[Message]:
        if text := self._decode(data):  # to the parser, no text means the end of all input
            yield from self._parser.feed(text)


def _modern_report(buttons: int, column: int, row: int) -> bytes:
    """The old style has one code for the release of any button, and no position past column 223."""
    if buttons < 0 or min(column, row) < 1:
        return b""
    released = buttons & 0b1000011 == 3
    return b"\x1b[<%d;%d;%d%s" % (buttons - 3 * released, column, row, b"m" if released else b"M")
