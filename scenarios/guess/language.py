"""Guesses the size of a language model, and how long to train it, from the size of the text."""

from collections.abc import Mapping
from typing import Any

from ...engine.features.text.next_token import Vocabulary
from ..data.data_cache import Examples
from ..format.schema import Scenario
from .defaults import Guess


def guess_for_text(examples: Examples, scenario: Scenario, given: Mapping[str, Any]) -> Guess:
    encoder = [{"kind": "embedding", "size": 32}, {"kind": "lstm", "size": 64}]
    train = {"optimizer": "adam", "rate": 0.01, "batch": 32, "epochs": 1}
    return Guess([Vocabulary()], {"encoder": encoder, "dtype": "float32"}, train, {}, [])
