"""Prints spaCy's parses of every text that a scenario needs, so that its readers need no spaCy.

    python -m stepgrad.scenarios.store_parses mine.toml > mine.conllu

With `lesson-grammar` in place of the file, it gives the library's own parses.conllu.
"""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path

from ..engine.debugger.debugger import Debugger
from ..engine.debugger.runs import Run
from ..engine.errors import UserError
from ..engine.features.template import ParsedWord
from .opening import open_problem
from .resources.loader import ResourceLoader
from .resources.parses import MODEL, model_version, parse
from .resources.stored_parses import conllu_lines
from .runs.replay import check_scenario


class _Recorder(ResourceLoader):
    """Parses every text afresh, whatever is stored, and keeps the results."""

    def __init__(self) -> None:
        super().__init__(Path.cwd())
        self.parsed: dict[str, Sequence[ParsedWord]] = {}

    def parses(self, texts: Sequence[str], file: str | None = None) -> list[Sequence[ParsedWord]]:
        # spaCy makes a word of any extra white space, and CoNLL-U cannot hold such a word.
        texts = [" ".join(text.split()) for text in texts]
        new = [text for text in dict.fromkeys(texts) if text not in self.parsed]
        self.parsed.update(zip(new, parse(new, self.progress), strict=True))
        return [self.parsed[text] for text in texts]


def parses_of(source: str) -> str:
    """The scenario is played through, to meet the texts of its scenes, stops and questions too."""
    recorder = _Recorder()
    verdict = check_scenario(Debugger([Run(open_problem(source, None, {}, recorder))]))
    if not verdict.passed:
        raise UserError(
            "\n".join(["Mend the scenario first, or a text may be missed.", *verdict.lines])
        )
    if not any(recorder.parsed):
        raise UserError(f"{source} has no `tags` or `arcs` template, so nothing needs parsing.")
    lines = [f"# Parsed by {MODEL} {model_version()}, a spaCy model by Explosion (MIT licence)."]
    for text in sorted(filter(None, recorder.parsed)):
        lines += conllu_lines(text, recorder.parsed[text])
    return "\n".join([*lines, ""])


def main(arguments: Sequence[str]) -> int:
    try:
        if len(arguments) != 1 or arguments[0].startswith("-"):
            raise UserError(__doc__ or "")
        sys.stdout.buffer.write(parses_of(arguments[0]).encode())
    except UserError as error:
        print(error, file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
