"""Tags and dependency parses from spaCy, which is slow enough that they are kept on disk."""

from __future__ import annotations

import hashlib
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from importlib import import_module, metadata
from textwrap import shorten
from typing import Any

import msgspec

from ...engine import limits
from ...engine.errors import UserError
from ...engine.features.template import ParsedWord
from ..files.folders import cache_folder
from ..files.paths import write_cache
from .stored_parses import StoredParses

MODEL = "en_core_web_sm"
LONGEST_TEXT = 100_000  # characters; the parser needs about 1 GB for that many
BATCH = 256  # texts in one cache file, so that an interrupted parse keeps what it has done
FEWEST_TO_STORE = 16  # typed input is not worth a file
# An error in typed input is cut to its first sentence, so the cure is part of that.
MISSING = (
    'Parsing new text needs spaCy: run `pip install "spacy>=3.8,<4"` and '
    f"`python -m spacy download {MODEL}`."
)


class NoParser(UserError):
    """spaCy or its model is not installed."""


@cache
def model_version() -> str:
    try:
        return metadata.version(MODEL)
    except metadata.PackageNotFoundError:
        raise NoParser(MISSING) from None


@cache
def language() -> Any:
    model_version()  # spaCy takes seconds to import, so look for the model first
    try:
        return import_module("spacy").load(MODEL, exclude=["ner", "lemmatizer"])
    except (ImportError, OSError):
        raise NoParser(MISSING) from None


def _is_loaded() -> bool:
    return sys.modules.get("spacy") is not None


def stored_or_parsed(
    texts: Sequence[str],
    stores: Sequence[StoredParses],
    progress: Callable[[str, int, int], None],
    is_typing: bool = False,
) -> list[Sequence[ParsedWord]]:
    """Each text's parse from the first store that has it. spaCy is loaded only for the rest."""
    found: dict[str, Sequence[ParsedWord]] = {}
    for store in reversed(stores):
        found |= {text: words for text in texts if (words := store.find(text)) is not None}
    new = [text for text in texts if text not in found]
    # Loading spaCy takes seconds, and a sentence that is half typed may yet be a stored one.
    if is_typing and new and not _is_loaded() and any(store.has_start(new[0]) for store in stores):
        raise UserError("Type the rest of the sentence, or press enter.")
    try:
        found.update(zip(new, parse(new, progress), strict=True))
    except NoParser:
        start = shorten(new[0][:200], 50, placeholder="...")
        raise UserError(f'{MISSING} No parse of "{start}" is stored.') from None
    return [found[text] for text in texts]


def parse(
    texts: Sequence[str], progress: Callable[[str, int, int], None]
) -> list[list[ParsedWord]]:
    longest = max(map(len, texts), default=0)
    limits.require(longest, LONGEST_TEXT, "characters in a text to parse", "Shorten or split it.")
    parses = []
    for start in range(0, len(texts), BATCH):
        batch = tuple(texts[start : start + BATCH])
        parses += cached(batch) if len(texts) >= FEWEST_TO_STORE else parse_now(batch)
        progress("parsing", len(parses), len(texts))
    return parses


def parse_now(texts: Sequence[str]) -> list[list[ParsedWord]]:
    return [
        [ParsedWord(token.text, token.pos_, token.dep_, token.head.i) for token in document]
        for document in language().pipe(texts, batch_size=32)
    ]


def cached(texts: Sequence[str]) -> list[list[ParsedWord]]:
    """The parses of a batch, by way of a file named after its content and the model."""
    key = hashlib.sha256(ascii((MODEL, model_version(), texts)).encode()).hexdigest()
    path = cache_folder() / "parses" / f"{key}.json"
    with suppress(OSError, msgspec.DecodeError):  # absent or damaged
        return msgspec.json.decode(path.read_bytes(), type=list[list[ParsedWord]])
    parses = parse_now(texts)
    write_cache(path, msgspec.json.encode(parses))
    return parses
