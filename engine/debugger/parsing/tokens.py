"""Reads the tokens and the heads of attention that users name."""

from contextlib import suppress

from ...data.dataset import Dataset
from ...errors import UserError, suggest
from ...features.text.units import composed, visible
from ...models.language.heads import Head, heads
from ...models.learner import Learner
from .values import read_prompt


def read_token(dataset: Dataset, text: str) -> int:
    """Its number in the vocabulary. It may be given as it is shown, or in double quotes."""
    word, names = composed(read_prompt(text)), dataset.pipeline.names
    prefix = "" if dataset.task.per_token else f"{dataset.pipeline.reads[0]}:"
    for spelling in (visible(word), word.lower()):
        with suppress(ValueError):
            return names.index(prefix + spelling)
    known = [name.removeprefix(prefix) for name in names]
    raise UserError(f"The vocabulary has no {word[:40]!r}. {suggest(word, known)}")


def require_heads(learner: Learner) -> list[Head]:
    if not (every := heads(learner.tracer) if learner.tracer else []):
        raise UserError("This model has no attention. `stepgrad reverse` opens one that has.")
    return every


def read_head(learner: Learner, text: str) -> int:
    """Its index. It is given as it is shown, such as `2.1`, or by counting through the layers."""
    names = [head.name.removeprefix("head ") for head in require_heads(learner)]
    text = text.removeprefix("head ").strip()
    for spellings in (names, [str(number) for number in range(1, len(names) + 1)]):
        if text in spellings:
            return spellings.index(text)
    choices = names[0] if len(names) == 1 else f"one from {names[0]} to {names[-1]}"
    raise UserError(f"There is no head {text[:40]!r}. Give {choices}.")
