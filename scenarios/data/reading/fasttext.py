"""fastText lines: text, with `__label__` before its label, anywhere on the line."""

import re

import numpy as np

from ....engine.data.table import Table
from .checks import several_labels
from .grid import HEAD
from .request import Request

_LABEL = re.compile(r"(?<!\S)(__label__[^\s,;]++),?(?:\s+|$)")


def looks_like_fasttext(lines: list[str]) -> bool:
    marked = [bool(_LABEL.search(line)) for line in lines[:HEAD] if line.strip()]
    return 2 * sum(marked) > len(marked) and marked[0]


def read_fasttext(lines: list[str], request: Request) -> Table:
    line_numbers, labels, texts = [], [], []
    for line_number, line in enumerate(lines, 1):
        if line.strip():
            parts = _LABEL.split(line)
            found = list(dict.fromkeys(parts[1::2]))
            if len(found) > 1 and request.labelled:
                raise several_labels(f"{request.source}, line {line_number}", found)
            line_numbers.append(line_number)
            labels.append(" ".join(found))
            texts.append("".join(parts[::2]).strip())
    return Table({"label": labels, "text": texts}, request.source, np.array(line_numbers))
