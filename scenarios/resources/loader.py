"""What templates need from outside the engine: word lists, parses and the user's functions."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...engine.arrays import Array
from ...engine.autograd import Op
from ...engine.errors import UserError, suggest
from ...engine.features.template import ParsedWord
from ..files.access import Access
from ..files.paths import located
from .function_hashes import function_hash

if TYPE_CHECKING:
    from .stored_parses import StoredParses

Function = Callable[[dict[str, Any]], Mapping[str, float]]
Progress = Callable[[str, int, int], None]
Code = Mapping[str, Function | Op]  # the user's functions and ops, which always travel together


def with_ops(functions: Code | None, ops: Iterable[Op]) -> dict[str, Function | Op]:
    """The key of an op has a space in it, so that a function may have the same name."""
    return {**(functions or {}), **{f"op {op.name}": op for op in ops}}


class ResourceLoader:
    def __init__(
        self,
        folder: Path,
        functions: Mapping[str, Function | Op] = {},
        progress: Progress | None = None,
        lexicons: Mapping[str, Mapping[str, float]] = {},
        access: Access | None = None,
    ) -> None:
        self.folder = folder
        self.functions = functions
        self.on_progress = progress
        self.lexicons = dict(lexicons)  # the user's lists; run files store them and pass them back
        self.access = access or Access()
        self.is_typing = False  # whether a text may be only the start of what the user means
        self._stored_parses: dict[str, StoredParses] = {}
        # Taken before any call, since a function that keeps a cache is not the same afterwards.
        self.function_hashes: dict[str, str] = {}

    @property
    def given_ops(self) -> list[Op]:
        return [op for op in self.functions.values() if isinstance(op, Op)]

    @property
    def ops(self) -> Mapping[str, Op]:
        """The user's ops by name, made safe to train with."""
        return self._guarded_ops

    @cached_property
    def _guarded_ops(self) -> Mapping[str, Op]:
        if not self.given_ops:
            return {}
        from .guarded_ops import guarded

        return {op.name: guarded(op) for op in self.given_ops}

    def permit(self, name: str) -> None:
        """Call before opening any file that a scenario names."""
        self.access.require(name, self.folder)

    def lexicon(self, name: str) -> Mapping[str, float]:
        if name == "vader":
            return vader()
        if name not in self.lexicons:
            self.permit(name)
            self.lexicons[name] = read_word_list(located(name, self.folder))
        return self.lexicons[name]

    def parses(self, texts: Sequence[str], file: str | None = None) -> list[Sequence[ParsedWord]]:
        """From the scenario's file of parses, or else the lessons', or else from spaCy."""
        from .parses import stored_or_parsed
        from .stored_parses import of_lessons, read_parses

        if file and file not in self._stored_parses:
            self.permit(file)
            self._stored_parses[file] = read_parses(located(file, self.folder))
        stored = [self._stored_parses[file]] if file else []
        return stored_or_parsed(texts, [*stored, of_lessons()], self.progress, self.is_typing)

    def function(self, name: str) -> Function:
        functions = {key: f for key, f in self.functions.items() if not isinstance(f, Op)}
        if name not in functions:
            raise UserError(
                f"There is no template function {name!r}. {suggest(name, functions)} "
                "Give it with --plugin FILE.py, or through the Python API."
            )
        if name not in self.function_hashes:
            self.function_hashes[name] = function_hash(functions[name])
        return functions[name]

    def cached(self, content: object, make: Callable[[], dict[str, Array]]) -> dict[str, Array]:
        from .disk_cache import cached

        return cached(content, make)

    def progress(self, what: str, done: int, total: int) -> None:
        if self.on_progress:
            self.on_progress(what, done, total)


@cache
def vader() -> dict[str, float]:
    """The lexicon of Hutto and Gilbert (2014), whose lines are word, mean rating and more."""
    package = find_spec("vaderSentiment")
    if package is None or package.origin is None:
        raise UserError("The VADER lexicon is missing. Install it: pip install vaderSentiment")
    text = Path(package.origin).with_name("vader_lexicon.txt").read_text("utf-8")
    rows = (line.split("\t") for line in text.splitlines())
    return {word.lower(): float(score) for word, score, *_ in rows}


def read_word_list(path: Path) -> dict[str, float]:
    """One word a line, with an optional score after a space, tab or comma. The default is 1."""
    from ...engine.features.text.tokens import plain
    from ..data.reading.files import read_text

    if not path.is_file():
        raise UserError(f'There is no word list {path}. Name a file, or use "vader".')
    scores = {}
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if not line.strip() or line.startswith("# "):
            continue
        word, *rest = re.split(r"[\s,]+", line.strip(), maxsplit=1)
        try:
            score = float(rest[0]) if rest and rest[0] else 1.0
        except ValueError:
            score = math.nan
        if not math.isfinite(score):
            raise UserError(
                'write one word, then its score if it has one, as in "superb 2.5".',
                place=f"{path}, line {number}",
            )
        scores[plain(word.lower())] = score
    if not scores:
        raise UserError(f"{path} has no words. Write one on each line.")
    return scores
