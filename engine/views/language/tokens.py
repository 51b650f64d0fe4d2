"""A text token by token, with the loss that the model suffered on each."""

from dataclasses import dataclass
from math import log

from ...debugger.debugger import Debugger
from ...models.language.model import Reading, require_language
from ..pane import Pane
from ..subject import subject
from .chosen import chosen_token, is_language_model, silent_names, weights_in_use


@dataclass(frozen=True)
class TokensContent:
    name: str
    reading: Reading
    scored: int  # how many positions have a token after them; the end of a prompt has none
    position: int
    by_words: bool
    guessing: float  # the loss of giving every token the same probability
    silent: list[str]

    @property
    def mean_loss(self) -> float:
        return sum(self.reading.losses.tolist()) / max(self.scored, 1)


def content(debugger: Debugger) -> TokensContent:
    language, which = require_language(debugger.learner.language), subject(debugger)
    reading = language.reading(weights_in_use(debugger), which.inputs, which.row)
    scored = sum(map(bool, reading.following))
    return TokensContent(
        which.name,
        reading,
        scored,
        chosen_token(debugger, scored),
        language.unit == "words",
        log(len(language.names)),
        silent_names(debugger),
    )


PANE = Pane(content, is_language_model)
