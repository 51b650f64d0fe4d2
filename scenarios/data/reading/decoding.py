"""From bytes to lines of text."""

import codecs
import io
import re
from operator import itemgetter
from typing import NamedTuple

from ....engine.data.spelling import quoted
from ....engine.errors import UserError

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
_WESTERN = "cp1252"
_LEGACY = (_WESTERN, "cp1250", "cp1251", "koi8-r", "gb18030", "big5", "cp932", "euc-jp", "cp949")
# A few accents or pound signs fit several encodings about equally, and Western is the commonest.
_HEAD_START = 0.01
_NAME_IT = "--set data.encoding=NAME, such as cp1252, cp1251, gbk or shift_jis"
_CONTROL = re.compile(rb"[\0-\x08\x0b\x0c\x0e-\x1f]")  # UTF-16 is full of these.
_LINE = re.compile(rb"[^\r\n]*[\r\n]+|[^\r\n]+")
# One emoji makes a whole string take four bytes for each character, so files go in slices.
_SLICE = 2**16
# A legacy encoding is judged by so many of a file's first bytes, and by the later lines that are
# not ASCII until there are `EVIDENCE` bytes in all.
OPENING, EVIDENCE = 2**20, 4 * 2**20


class Decoded(NamedTuple):
    text: str  # with every line end as a newline
    encoding: str
    guessed: bool  # it is a legacy encoding that nothing in the file declares
    notes: list[str]


def decode(data: bytes, source: str, named: str | None = None) -> Decoded:
    decoder = Decoder(source, named)
    text = "\n".join(decoder.lines(data, final=True))
    return Decoded(text, decoder.encoding, decoder.guessed, decoder.notes)


class _Evidence:
    """The lines that show a file's encoding. They are the same however the file is cut up."""

    def __init__(self) -> None:
        self.data = bytearray()

    @property
    def is_full(self) -> bool:
        return len(self.data) >= EVIDENCE

    def add(self, part: bytes) -> None:
        if len(self.data) >= OPENING and part.isascii():
            return
        for line in map(itemgetter(0), _LINE.finditer(part)):
            if self.is_full:
                return
            if len(self.data) < OPENING or not line.isascii():
                self.data += line


class Decoder:
    """Takes a file's bytes in one part or in many. The first that is not ASCII shows the encoding.

    If that is a guess, later parts may overturn it. That is an error, since it comes too late.
    A file that is plainly Unicode is read so even if another encoding is `named`, because a model
    keeps the encoding of its training file, and later files often come as UTF-8.
    """

    def __init__(self, source: str, named: str | None = None) -> None:
        self._source, self._named = source, named
        self.encoding, self.guessed = "ascii", False
        self.notes: list[str] = []
        self._bytes = codecs.getincrementaldecoder(self.encoding)()
        self._line_ends = io.IncrementalNewlineDecoder(None, translate=True)
        self._unended: list[str] = []  # the start of a line whose end has not come yet
        self._newlines, self._is_first, self._is_ascii = 0, True, True
        self._evidence, self._judged = _Evidence(), 0  # and how much of it the guess rests on

    def lines(self, data: bytes, final: bool) -> list[str]:
        """The lines that this part completes. It should end with a line, unless it is UTF-16."""
        detected = None
        if self._is_first or (self._is_ascii and not data.isascii()):
            detected = self._choose(data, final)
        elif self._is_ascii or self.guessed:
            self._evidence.add(data)
            self._confirm(final)
        lines: list[str] = []
        for start in range(0, max(len(data), 1), _SLICE):
            text = self._text(data[start : start + _SLICE], final and start + _SLICE >= len(data))
            first, *others = text.split("\n")
            self._unended.append(first)
            if others:
                lines += ["".join(self._unended), *others[:-1]]
                self._unended, self._newlines = others[-1:], self._newlines + len(others)
        if final:
            lines.append("".join(self._unended))
        if detected not in (None, "ascii", "utf-8", "utf-8-sig"):
            self.notes.append(
                f"{self._source} is read as {self.encoding}: {quoted(_sample(lines))}. "
                f"If that looks wrong, use {_NAME_IT}."
            )
        return lines

    def _choose(self, data: bytes, final: bool) -> str | None:
        named, detected = self._named and _codec(self._named), None
        # Importing chardet takes a tenth of a short command's time, and most files do not need it.
        if not _CONTROL.search(data, 0, _SLICE) and _is_utf_8(data):
            detected = "ascii" if data.isascii() else "utf-8"
        if not detected or (detected == "ascii" and not final):
            self._evidence.add(data)
        detected = detected or self._judge()
        self._is_ascii = detected == "ascii"
        if named and (self._is_ascii or re.match("utf-(16-|32)", named)):
            detected = None
        self.encoding = detected or named or "utf-8"
        self.guessed = detected not in (None, *_UNICODE)
        self._bytes = codecs.getincrementaldecoder(self.encoding)()
        return detected

    def _judge(self) -> str | None:
        self._judged = len(self._evidence.data)
        return _detect(bytes(self._evidence.data), _UNICODE if self._named else _UNICODE + _LEGACY)

    def _confirm(self, final: bool) -> None:
        """Once all the evidence is in, it must give the encoding that its start gave."""
        is_due = (final or self._evidence.is_full) and len(self._evidence.data) > self._judged
        if self.guessed and is_due and (now := self._judge()) != self.encoding:
            raise UserError(
                f"it was read as {self.encoding}, but its later rows look like "
                f"{now or 'another encoding'}. Name its encoding with {_NAME_IT}.",
                place=self._source,
            )

    def _text(self, data: bytes, final: bool) -> str:
        try:
            text = self._line_ends.decode(self._bytes.decode(data, final), final)
        except UnicodeError as error:
            line = self._newlines + data.count(b"\n", 0, getattr(error, "start", 0)) + 1
            raise UserError(
                f"this is not text in {self._named or 'a known encoding'}. "
                f"Save it as UTF-8, or name its encoding with {_NAME_IT}.",
                place=f"{self._source}, line {line}",
            ) from None
        if self._is_first:
            text, self._is_first = text.removeprefix("\ufeff"), False
        return text


def _detect(data: bytes, encodings: tuple[str, ...]) -> str | None:
    import chardet

    candidates = chardet.detect_all(
        data,
        ignore_threshold=True,
        include_encodings=encodings,
        max_bytes=len(data) or 1,
        no_match_encoding=None,
        compat_names=False,
    )
    best = max(
        candidates, key=lambda c: c["confidence"] + _HEAD_START * (c["encoding"] == _WESTERN)
    )
    return best["encoding"]


def _is_utf_8(data: bytes) -> bool:
    slices = (data[start : start + _SLICE] for start in range(0, len(data), _SLICE))
    try:
        return data.isascii() or all(codecs.iterdecode(slices, "utf-8"))
    except UnicodeError:
        return False


def _codec(name: str) -> str:
    try:
        # Unlike a lookup, this refuses codecs such as zlib, which are not for text.
        "a".encode(name)
    except (LookupError, ValueError):
        raise UserError(
            f"there is no encoding {name!r}. Use {_NAME_IT}.", key="data.encoding"
        ) from None
    return codecs.lookup(name).name


def _sample(lines: list[str]) -> str:
    """Some text around the first character that another encoding would read otherwise."""
    line = next((line for line in lines if not line.isascii()), "".join(lines[:1]))
    start = max(found.start() - 15, 0) if (found := re.search(r"[^\0-\x7f]", line)) else 0
    return line[start : start + 40]
