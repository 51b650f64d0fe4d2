"""Made-up images and sentences, in which only the arrangement tells the classes apart."""

from collections.abc import Callable

import numpy as np

from ....engine import limits
from ....engine.arrays import stream
from ....engine.data.table import Table
from ...format.schema import Data
from ..raw_data import RawData

SIDE = 12
# Each has nine pixels, so the amount of ink gives nothing away.
SHAPES = {
    "plus": "..#.. ..#.. ##### ..#.. ..#..",
    "cross": "#...# .#.#. ..#.. .#.#. #...#",
    "tee": "##### ..#.. ..#.. ..#.. ..#..",
    "corner": "#.... #.... #.... #.... #####",
}

PRAISE = ["great", "fine", "lovely", "clever", "fresh", "moving"]
BLAME = ["dull", "poor", "awful", "silly", "stale", "flat"]
TOPICS = ["plot", "cast", "music", "ending", "script", "acting"]
DEGREES = ["", "", "very", "rather", "quite", "a bit"]
OPENINGS = ["", "", "well ,", "i think", "to be fair ,"]
CLOSINGS = ["", "", "this time", "if you ask me", "as far as i can tell"]


def shapes(data: Data) -> RawData:
    """One shape anywhere in an image, with pixels from 0 to 9. Noise speckles all of it."""
    limits.require(data.size * SIDE**2, limits.CELLS, "pixels", "Lower data.size.")
    random = stream(data.seed, "generate")
    stamps = np.array([[list(line) for line in art.split()] for art in SHAPES.values()]) == "#"
    kinds, span = np.arange(data.size) % len(SHAPES), np.arange(stamps.shape[1])
    top, left = random.integers(0, SIDE - len(span) + 1, (2, data.size, 1, 1))
    images = np.zeros((data.size, SIDE, SIDE))
    images[np.arange(data.size)[:, None, None], top + span[:, None], left + span] = stamps[kinds]
    images += random.normal(0, data.noise, images.shape)
    pixels = (9 * images.clip(0, 1)).round().reshape(data.size, -1)
    columns = {f"p{number}": column for number, column in enumerate(pixels.T, 1)}
    labels = np.array(list(SHAPES))[kinds].tolist()
    return RawData(Table(columns | {"label": labels}, "shapes"), "label", "classify")


def word_order(data: Data) -> RawData:
    """Praise and blame, joined by "but": the later one wins. Noise makes some labels random."""
    random = stream(data.seed, "generate")

    def pick(words: list[str]) -> list[str]:
        return random.choice(words, data.size).tolist()

    good, praise, blame = np.arange(data.size) % 2 == 0, pick(PRAISE), pick(BLAME)
    topics = random.integers(0, len(TOPICS), data.size)
    others = (topics + random.integers(1, len(TOPICS), data.size)) % len(TOPICS)
    first, second = (
        map("the {} is {} {}".format, np.array(TOPICS)[topic], pick(DEGREES), verdict)
        for topic, verdict in (
            (topics, np.where(good, blame, praise)),
            (others, np.where(good, praise, blame)),
        )
    )
    sentences = map("{} {} but {} {}".format, pick(OPENINGS), first, second, pick(CLOSINGS))
    texts = [" ".join(sentence.split()) for sentence in sentences]
    labels = np.where(good ^ (random.random(data.size) < data.noise / 2), "positive", "negative")
    table = Table({"text": texts, "label": labels.tolist()}, "word-order")
    return RawData(table, "label", "classify")


GENERATORS: dict[str, Callable[[Data], RawData]] = {"shapes": shapes, "word-order": word_order}
