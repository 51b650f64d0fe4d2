"""From bytes to text."""

import codecs
import re
from typing import NamedTuple

from ....engine.data.table import quoted
from ....engine.errors import UserError

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
_WESTERN = "cp1252"
_LEGACY = (_WESTERN, "cp1250", "cp1251", "koi8-r", "gb18030", "big5", "cp932", "euc-jp", "cp949")
# A few accents or pound signs fit several encodings about equally, and Western is the commonest.
_HEAD_START = 0.01
_NAME_IT = "--set data.encoding=NAME, such as cp1252, cp1251, gbk or shift_jis"


class Decoded(NamedTuple):
    text: str  # with every line end as a newline
    encoding: str
    guessed: bool  # it is a legacy encoding that nothing in the file declares
    notes: list[str]


def decode(data: bytes, source: str, named: str | None = None) -> Decoded:
    """A file that is plainly Unicode is read so even if another encoding is `named`.

    A model keeps the encoding of its training file, and later files often come as UTF-8.
    """
    import chardet

    candidates = chardet.detect_all(
        data,
        ignore_threshold=True,
        include_encodings=_UNICODE if named else _UNICODE + _LEGACY,
        max_bytes=len(data) or 1,
        no_match_encoding=None,
        compat_names=False,
    )
    best = max(
        candidates, key=lambda c: c["confidence"] + _HEAD_START * (c["encoding"] == _WESTERN)
    )
    detected = best["encoding"]
    if named and (detected in (None, "ascii") or re.match("utf-(16-|32)", _codec(named))):
        detected = None
    encoding = detected or (_codec(named) if named else "utf-8")
    try:
        text = data.decode(encoding)
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise UserError(
            f"this is not text in {named or 'a known encoding'}. "
            f"Save it as UTF-8, or name its encoding with {_NAME_IT}.",
            place=f"{source}, line {line}",
        ) from None
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    notes = []
    if detected not in (None, "ascii", "utf-8", "utf-8-sig"):
        notes.append(
            f"{source} is read as {encoding}: {quoted(_sample(text))}. "
            f"If that looks wrong, use {_NAME_IT}."
        )
    return Decoded(text, encoding, detected not in (None, *_UNICODE), notes)


def _codec(name: str) -> str:
    try:
        # Unlike a lookup, this refuses codecs such as zlib, which are not for text.
        "a".encode(name)
    except (LookupError, ValueError):
        raise UserError(
            f"there is no encoding {name!r}. Use {_NAME_IT}.", key="data.encoding"
        ) from None
    return codecs.lookup(name).name


def _sample(text: str) -> str:
    """Some text around the first character that another encoding would read otherwise."""
    at = found.start() if (found := re.search(r"[^\0-\x7f]", text)) else 0
    start = max(text.rfind("\n", 0, at) + 1, at - 15)
    return text[start : start + 40].partition("\n")[0]
