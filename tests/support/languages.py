"""Small texts, and small models of each kind for them."""

import numpy as np
from stepgrad.scenarios import load

EMBEDDING = {"kind": "embedding", "size": 6, "scale": 0.5}
MODELS = {
    "bigram": {"model.encoder": [{"kind": "bigram"}]},
    "window": {"model.encoder": [EMBEDDING, {"kind": "window", "size": 2}], "model.hidden": [8]},
    "rnn": {"model.encoder": [EMBEDDING, {"kind": "rnn", "size": 6}]},
    "lstm": {"model.encoder": [EMBEDDING, {"kind": "lstm", "size": 6}]},
    "transformer": {
        "model.encoder": [
            EMBEDDING | {"tied": True},
            {"kind": "position"},
            {"kind": "transformer", "heads": 2, "expand": 2},
        ]
    },
}
TRAINING = {"train.optimizer": "adam", "train.rate": 0.03, "train.batch": 8, "train.epochs": 2}


def words(count=60, seed=0):
    """Made-up words of one to four syllables, so that consonants and vowels take turns."""
    random = np.random.default_rng(seed)
    syllables = [first + second for first in "klm" for second in "ao"]
    return ["".join(random.choice(syllables, random.integers(1, 5))) for _ in range(count)]


def model_of(source, kind="transformer", **settings):
    """`settings` are dotted keys, with two underscores for each dot."""
    own = {key.replace("__", "."): value for key, value in settings.items()}
    fixed = {"data.task": "next-token", "features": [{"kind": "vocabulary"}]}
    return load(source, settings=fixed | MODELS[kind] | TRAINING | own)
