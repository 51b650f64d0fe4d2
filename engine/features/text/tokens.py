"""Text into tokens: words, with their apostrophes and marks, and each sign of punctuation.

Text is cut at spaces first, which is quick, and each different piece is then examined only once.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, reduce
from itertools import compress
from typing import Any, Literal

import numpy as np
from msgspec import Struct

from ...arrays import last_true
from .grams import Chunk, Report, Tokens, quiet
from .pieces import pieces_of
from .sharing import shared

Mask = Literal["url", "number", "name"]
MASKS: dict[Mask, str] = {
    "url": r"(?i:https?://|www\.)\S+",
    "number": r"\d+(?:[.,]\d+)*(?!\w)",
    "name": r"@\w+",
}
# These scripts put no spaces between words, so each of their characters is a token.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
STRAIGHT = str.maketrans("’‘ʼ“”", "'''\"\"")
CLAUSE_ENDS = ".,;:!?…。，、！？"
NEGATED = "NOT_"
NEGATOR = re.compile(r"not|no|never|cannot|nothing|nobody|none|neither|nor|without|.+n't")
# Negators are left out on purpose: dropping one reverses the meaning.
STOP_WORDS = """
    a about after again all also am an and any are as at be because been before being between both
    by can could did do does doing during each for from had has have having he her here hers him his
    how i if in into is it it's its me my of on once or other our ours she should so some such than
    that the their theirs them then there these they this those through to until us was we were what
    when where which while who whom why will with would you your yours
"""


@cache
def token_pattern(masks: tuple[Mask, ...], is_ascii: bool) -> Any:
    whole = "".join(f"{MASKS[mask]}|" for mask in masks)
    # The standard library's `re` is quicker, but it knows nothing of combining marks.
    if is_ascii:
        return re.compile(whole + r"[#@]?\w+(?:'\w+)*|.")
    import regex

    letter = rf"[^\W{UNSPACED}]"
    return regex.compile(whole + rf"[#@]?(?!\p{{M}}){letter}+(?:['’‘]{letter}+)*|\X")


@cache
def stemmer(language: str) -> Callable[[str], str]:
    import snowballstemmer

    if language not in (known := snowballstemmer.algorithms()):
        raise ValueError(f"There is no stemmer for {language!r}. Choose from: {', '.join(known)}.")
    return lru_cache(10_000)(snowballstemmer.stemmer(language).stemWord)


def plain(text: str) -> str:
    """Give one spelling to what looks the same: straight quotes, and accents joined to letters."""
    return text if text.isascii() else unicodedata.normalize("NFC", text.translate(STRAIGHT))


def is_word(token: str) -> bool:
    return any(map(str.isalnum, token))


class Tokenizer(Struct, frozen=True):
    lower: bool = True
    whitespace: bool = False
    masks: tuple[Mask, ...] = ()
    stop_words: frozenset[str] = frozenset()
    stem: str | None = None  # The stemmer's language, or None for no stemming.
    negation: bool = False

    def __call__(self, texts: Sequence[str], report: Report = quiet) -> Tokens:
        return shared(self, texts, lambda: self._read(texts, report))

    def in_turn(self, columns: Sequence[Sequence[str]], report: Report = quiet) -> Tokens:
        """The rows of several columns. Each is read alone, so that other templates can share it."""
        return reduce(Tokens.above, [self(texts, report) for texts in columns])

    def _read(self, texts: Sequence[str], report: Report) -> Tokens:
        pieces = pieces_of(texts, report)
        if self.whitespace:
            ids = np.arange(len(pieces.words) + 1, dtype=np.int32)
            parts = Tokens(pieces.words, [Chunk(ids[:-1], ids)])
        else:
            parts = shared(self.masks, pieces.words, lambda: self.cut_all(pieces.words))
        names = list(map(self.normal, parts.words))
        if not self.negation:
            return pieces.replaced(parts.renamed(names))
        names += [NEGATED + name if is_word(name) else name for name in names]
        return negated(pieces.replaced(parts)).renamed(names)

    def cut(self, piece: str) -> list[str]:
        """The tokens, as written, of a piece of text with no spaces. They cover all of it."""
        if self.whitespace or (piece.isascii() and piece.isalpha()):
            return [piece]
        return token_pattern(self.masks, piece.isascii()).findall(piece)

    def cut_all(self, pieces: list[str]) -> Tokens:
        """A row for each piece, of what `cut` gives. One search does all those in ASCII."""
        is_ascii = np.fromiter(map(str.isascii, pieces), bool, len(pieces))
        # A space is a token of its own, and marks where a piece ends. It is the first word.
        joined = " ".join(["", *compress(pieces, is_ascii.tolist()), ""])
        together = Tokens.of([joined], token_pattern(self.masks, True).findall)
        ids = together.chunks[-1].ids
        spaces = np.flatnonzero(ids == 0)[: is_ascii.sum() + 1]
        cut = Tokens(together.words[1:], [Chunk(ids[ids > 0] - 1, spaces - np.arange(len(spaces)))])
        if is_ascii.all():
            return cut
        others = Tokens.of(list(compress(pieces, (~is_ascii).tolist())), self.cut)
        rows = np.argsort(np.argsort(~is_ascii, kind="stable"))
        return Tokens(pieces, [Chunk(rows, np.arange(len(rows) + 1))]).replaced(cut.above(others))

    def normal(self, token: str) -> str:
        """The form under which a token is counted; empty for one that is left out."""
        for mask in self.masks:
            if re.fullmatch(MASKS[mask], token):
                return f"<{mask}>"
        token = plain(token.lower() if self.lower else token)
        if self.stop_words and token.lower() in self.stop_words:
            return ""
        return stemmer(self.stem)(token) if self.stem else token

    def located(self, text: str) -> list[tuple[int, int, str]]:
        """Each token of one text, with where it starts and ends."""
        bounds = []
        for piece in re.finditer(r"\S+", text):
            start = piece.start()
            for token in self.cut(piece[0]):
                if self.normal(token):
                    bounds.append((start, start + len(token)))
                start += len(token)
        return [(*pair, token) for pair, token in zip(bounds, self([text]).listed(), strict=True)]


def negated(tokens: Tokens) -> Tokens:
    """Mark the tokens between a negator and the next punctuation.

    The word list is doubled, and a marked token points into the second copy, which the caller
    renames with the NOT_ prefix.
    """
    opens = np.array([bool(NEGATOR.fullmatch(plain(w).lower())) for w in tokens.words], bool)
    closes = np.array([word[-1] in CLAUSE_ENDS for word in tokens.words], bool)
    chunks = []
    for ids, starts in tokens.chunks:
        opened, closed = last_true(opens[ids]), last_true(closes[ids])
        # A negation is open if the last negator is in this row, and after the last clause end.
        inside = (opened > closed) & (opened >= np.repeat(starts[:-1], np.diff(starts)))
        # It applies from the token after the negator, but never to the first token of a row.
        marked = np.zeros(len(ids), bool)
        marked[1:] = inside[:-1]
        marked[starts[starts < len(ids)]] = False
        chunks.append(Chunk(np.where(marked, ids + len(tokens.words), ids), starts))
    return Tokens(tokens.words * 2, chunks)
