"""How well a language model fits, beside two tables of counts that need no training."""

from msgspec import Struct

from ...arrays import Rows
from ...figures import brief
from ...models.language.bigram_counts import pair_loss
from ...models.language.model import LanguageModel
from ...models.learner import Learner
from ...models.state import State
from ..timeline.measuring import totalled
from ..work import Work

# In nats for each token. Smaller differences than these may be due to the sample.
LEAD, GAP = 0.05, 0.15


class Losses(Struct, frozen=True):
    """The model's loss on some rows, and that of each table on the same rows."""

    model: float
    by_frequency: float  # of giving each token its share of the training text
    by_pairs: float  # of looking at the one token before


class TextFit(Struct, frozen=True):
    training: Losses
    validation: Losses | None

    @property
    def falls_short(self) -> bool:
        return bool(self.no_skill or self.underfitting)

    @property
    def no_skill(self) -> str:
        """This and the next two are the message of that finding, or empty if it does not hold."""
        split, found = (
            ("validation", self.validation) if self.validation else ("training", self.training)
        )
        if self.overfitting or found.model < found.by_frequency - LEAD:
            return ""
        has_pattern = found.by_pairs < found.by_frequency - LEAD
        return (
            f"The model makes no use of the context: its {split} loss is {brief(found.model, 3)}, "
            f"and knowing only how common each token is gives {brief(found.by_frequency, 3)}. "
        ) + (
            "Counting pairs of tokens does find a pattern, which the model misses."
            if has_pattern
            else "Counting pairs of tokens finds no pattern either. The text may be too short."
        )

    @property
    def underfitting(self) -> str:
        # The pairs were counted in the training text, so only new text can judge them fairly.
        found = self.validation
        if not found or found.by_pairs > found.by_frequency - LEAD:
            return ""
        if not min(found.model, self.training.model) > found.by_pairs + GAP:
            return ""
        return (
            f"its loss is {brief(self.training.model, 3)} even on its training text, where a table "
            f"that counts pairs of tokens gets {brief(found.by_pairs, 3)} on text it has not seen"
        )

    @property
    def overfitting(self) -> str:
        found = self.validation
        rival = min(found.by_pairs, found.by_frequency) if found else 0
        if not found or not (self.training.model < rival - GAP and found.model > rival + GAP):
            return ""
        return (
            f"The model overfits: its loss is {brief(self.training.model, 3)} on the training "
            f"text, but {brief(found.model, 3)} on the validation text, where a table of counts "
            f"gets {brief(rival, 3)}. It is learning its training text by heart."
        )


def text_fit(learner: Learner, state: State, training: Rows, validation: Rows) -> Work[TextFit]:
    assert learner.language
    on_training = yield from _losses(learner, learner.language, state, training)
    if not len(validation):
        return TextFit(on_training, None)
    return TextFit(on_training, (yield from _losses(learner, learner.language, state, validation)))


def _losses(learner: Learner, language: LanguageModel, state: State, rows: Rows) -> Work[Losses]:
    totals = yield from totalled(learner, state, rows)
    by_frequency = language.baseline(rows)["loss"]
    yield 1.0
    return Losses(totals.metrics()["loss"], by_frequency, pair_loss(learner.dataset, rows))
