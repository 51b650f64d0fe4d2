"""Made-up texts for the next-token task, each with a rule that a model can be seen to learn."""

from collections.abc import Callable

import numpy as np
from msgspec.structs import replace

from ....engine.arrays import stream
from ...format.schema import Data
from ..raw_data import RawData
from ..texts import from_text

LETTERS, WORD = "abcdefgh", 5

# Words of one kind are used in the same places, so their vectors should end up together.
ANIMALS = {"cat": "cats", "dog": "dogs", "fox": "foxes", "goat": "goats", "mouse": "mice"}
PEOPLE = {"girl": "girls", "boy": "boys", "queen": "queens", "king": "kings", "baker": "bakers"}
FOODS = ["bread", "cheese", "apples", "rice", "cake"]
TEXTS = ["books", "letters", "poems", "songs"]
PLACES = ["garden", "barn", "kitchen", "forest", "castle"]
QUALITIES = ["small", "big", "old", "young", "hungry", "sleepy"]
PREPOSITIONS = ["in", "near", "behind"]
# Each verb, as one does it and as several do, with what it can be done to.
ANYONE = [
    ("eats", "eat", FOODS),
    ("steals", "steal", FOODS),
    ("sleeps", "sleep", []),
    ("hides", "hide", []),
]
ONLY_PEOPLE = [("reads", "read", TEXTS), ("writes", "write", TEXTS), ("sells", "sell", FOODS)]
ONLY_ANIMALS = [("growls", "growl", []), ("sniffs", "sniff", FOODS)]


def reverse(data: Data) -> RawData:
    """Lines such as `cabbe>ebbac`. Noise is the share of the answers' letters that are random."""
    random = stream(data.seed, "generate")
    words = random.integers(0, len(LETTERS), (data.size, WORD))
    slips = random.integers(0, len(LETTERS), words.shape)
    answers = np.where(random.random(words.shape) < data.noise, slips, words[:, ::-1])
    letters = np.array(list(LETTERS))
    pairs = zip(letters[words].tolist(), letters[answers].tolist(), strict=True)
    lines = ("".join([*word, ">", *answer]) for word, answer in pairs)
    return from_text("\n".join(lines), "reverse", _as_lines(data))


def sentences(data: Data) -> RawData:
    """Lines such as `the old foxes near the barn steal cheese.`

    The verb agrees with a subject that may be several words back, and only people read or write.
    Noise is the share of the verbs that fail to agree.
    """
    random = stream(data.seed, "generate")

    def pick(choices: list[str]) -> str:
        return choices[int(random.random() * len(choices))]

    def sentence() -> str:
        is_person, is_plural, has_quality, has_place = random.random(4) < 0.5
        nouns = PEOPLE if is_person else ANIMALS
        words = ["the", *[pick(QUALITIES)] * int(has_quality)]
        words.append(pick(list(nouns.values() if is_plural else nouns)))
        words += [pick(PREPOSITIONS), "the", pick(PLACES)] * int(has_place)
        verbs = ANYONE + (ONLY_PEOPLE if is_person else ONLY_ANIMALS)
        of_one, of_several, objects = verbs[int(random.random() * len(verbs))]
        words.append(of_several if is_plural != (random.random() < data.noise) else of_one)
        return " ".join([*words, pick(objects)] if objects else words) + "."

    return from_text("\n".join(sentence() for _ in range(data.size)), "sentences", _as_lines(data))


def _as_lines(data: Data) -> Data:
    return data if data.lines is not None else replace(data, lines=True)


GENERATORS: dict[str, Callable[[Data], RawData]] = {"reverse": reverse, "sentences": sentences}
