"""Parses that were made in advance, in the CoNLL-U format, so that a reader needs no parser.

A sentence is a `# text = ...` line, and then a line of ten columns for each word. Blank lines
part the sentences. See https://universaldependencies.org/format.html.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path

from ...engine.errors import UserError
from ...engine.features.template import ParsedWord
from ..builtin import LIBRARY
from ..data.reading.files import read_text

OF_LESSONS = LIBRARY / "parses.conllu"
COLUMNS = 10
NO_WORD = re.compile(r"\d+[-.]\d+")  # Such an ID is a contraction's, or an omitted word's.
Line = tuple[int, str]  # its number in the file, and its text


class StoredParses:
    """Finds a text's parse. Case and punctuation count, since they can change a parse."""

    def __init__(self, sentences: Mapping[str, Sequence[ParsedWord]]) -> None:
        self.sentences = {tuple(text.split()): parse for text, parse in sentences.items()}
        self._longest = max(map(len, self.sentences), default=0)

    def has_start(self, text: str) -> bool:
        """Whether some sentence starts with this text."""
        start = " ".join(text.split())
        return any(" ".join(pieces).startswith(start) for pieces in self.sentences)

    def find(self, text: str) -> list[ParsedWord] | None:
        """Most parsers write one sentence at a time, so a text may be several stored ones."""
        pieces = tuple(text.split())
        # Each index that whole sentences reach has the index at which the last of them began.
        began = {0: 0}
        for start in range(len(pieces)):
            if start in began:
                for end in range(start + 1, min(start + self._longest, len(pieces)) + 1):
                    if pieces[start:end] in self.sentences:
                        began.setdefault(end, start)
        if (end := len(pieces)) not in began:
            return None
        sentences = []
        while end:
            sentences.append(self.sentences[pieces[began[end] : end]])
            end = began[end]
        parse: list[ParsedWord] = []
        for sentence in reversed(sentences):
            offset = len(parse)
            parse += [word._replace(head=word.head + offset) for word in sentence]
        return parse


@cache
def of_lessons() -> StoredParses:
    return read_parses(OF_LESSONS)


def read_parses(path: Path) -> StoredParses:
    if not path.is_file():
        raise UserError(f"There is no file of parses {path}. Put it back, or name another.")
    lines = enumerate(read_text(path).split("\n"), 1)
    blocks = (list(block) for full, block in groupby(lines, lambda x: bool(x[1].strip())) if full)
    sentences = dict(found for block in blocks if (found := _sentence(block, path)))
    if not sentences:
        raise UserError(f"{path} has no parses. It must be a CoNLL-U file.")
    return StoredParses(sentences)


def _sentence(block: list[Line], path: Path) -> tuple[str, list[ParsedWord]] | None:
    """One sentence's text and parse, or None if the block holds only comments."""

    def fault(number: int, said: str) -> UserError:
        return UserError(said, place=f"{path}, line {number}")

    text, rows = "", []
    for number, line in block:
        if named := re.match(r"#\s*text\s*=(.*)", line):
            text = named[1].strip()
        elif not line.startswith("#"):
            cells = line.split("\t")
            if len(cells) != COLUMNS:
                raise fault(number, f"in CoNLL-U, a word has {COLUMNS} columns, parted by tabs.")
            if not NO_WORD.fullmatch(cells[0]):
                rows.append((number, cells))
    if not rows:
        return None
    if not text:
        raise fault(rows[0][0], "put the sentence above its words, as in `# text = It rains.`")
    ids = {str(index + 1): index for index in range(len(rows))}
    parse = []
    for index, (number, (own, word, _, tag, _, _, head, relation, _, _)) in enumerate(rows):
        if ids.get(own) != index:
            raise fault(number, f"this is word {index + 1} of its sentence, so give it that ID.")
        # A root has the head 0, and a file of tags alone has "_". Here such a word heads itself.
        if head not in ids and head not in ("0", "_"):
            raise fault(number, f"the head must be 0, or a word's ID from 1 to {len(rows)}.")
        parse.append(ParsedWord(word, tag, relation, ids.get(head, index)))
    return text, parse


def conllu_lines(text: str, parse: Sequence[ParsedWord]) -> Iterator[str]:
    """The lines of one text, which must have no white space but single spaces."""
    yield f"# text = {text}"
    for index, (word, tag, relation, head) in enumerate(parse):
        head_id = 0 if head == index else head + 1
        yield f"{index + 1}\t{word}\t_\t{tag}\t_\t_\t{head_id}\t{relation}\t_\t_"
    yield ""
