"""The two units in which a language model reads and writes: characters, and words.

Unlike the tokens of a classifier, these keep their case and the line breaks, so that they can be
put together as text again.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from ...arrays import Array
from ...data.ragged import lengths_of
from .grams import Tokens
from .tokens import Tokenizer

Unit = Literal["characters", "words"]
LINE_BREAK = "\n"  # In a file of lines, it also stands for the start and the end of each one.
_SIGNS = {LINE_BREAK: "⏎", " ": "␣", "\t": "⇥"}
_PIECE = re.compile(r"\n|\S+")
_cut = Tokenizer().cut
# Words are joined by spaces, except around a line break and on the inner side of punctuation.
_SPARE_SPACE = re.compile(r" (?=[\n.,;:!?%)\]}”…])|(?<=[\n(\[{“]) ")


def composed(text: str) -> str:
    """An accent and its letter become one character, however the file wrote them."""
    return text if text.isascii() else unicodedata.normalize("NFC", text)


class Read(NamedTuple):
    found: list[str]  # the distinct tokens
    indices: Array  # every text's tokens, end to end, as indices into those
    lengths: Array  # how many tokens each text has


def numbered(texts: Sequence[str], unit: Unit) -> Read:
    if unit == "words":
        found = Tokens.of(texts, _PIECE.findall).split(_words)
        indices = np.concatenate([chunk.ids for chunk in found.chunks])
        return Read(found.words, indices, found.lengths())
    codes = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), np.uint32)
    is_used = np.zeros(codes.max(initial=0) + 1, bool)
    is_used[codes] = True
    indices = (is_used.cumsum() - 1).astype(np.int32)
    return Read(list(map(chr, np.flatnonzero(is_used).tolist())), indices[codes], lengths_of(texts))


def _words(piece: str) -> list[str]:
    return [piece] if piece == LINE_BREAK else _cut(piece)


def token_bounds(text: str, unit: Unit) -> Array:
    """(tokens, 2): where in the text each token starts and ends."""
    if unit == "characters":
        return np.arange(len(text))[:, None] + np.arange(2)
    bounds: list[int] = []
    for piece in _PIECE.finditer(text):
        start = piece.start()
        for word in _words(piece[0]):
            bounds += (start, start := start + len(word))
    return np.array(bounds, np.intp).reshape(-1, 2)


def joined(tokens: Sequence[str], unit: Unit) -> str:
    if unit == "characters":
        return "".join(tokens)
    return _SPARE_SPACE.sub("", " ".join(filter(None, tokens)))


def visible(token: str) -> str:
    """A token as a label, in which white space can be seen and nothing controls the terminal."""
    if token in _SIGNS:
        return _SIGNS[token]
    return token if token.isprintable() else ascii(token)[1:-1]


def on_one_line(text: str) -> str:
    return text.replace(LINE_BREAK, _SIGNS[LINE_BREAK])
