"""Small models that between them have every learner, task and layer, for the random tests."""

import encoder_cases as layers
import languages
import numpy as np
import shop
from chats import conversation
from setups import WORDS, dotted, scenario, texts
from stepgrad.engine.autograd import Op
from stepgrad.scenarios import load

EVERY_TEXT_LAYER = [
    layers.EMBED,
    layers.POSITION,
    layers.residual(layers.NORM, layers.dense(3), layers.DROPOUT),
    layers.attention(1),
    layers.RNN,
    {"kind": "window", "size": 2},
    layers.pool("mean"),
]
CHAT = dotted(
    data={"chat": {"time": "sent", "speaker": "user", "id": "key", "window": 12}},
    model={"hidden": [2]},
    train={"batch": 4, "epochs": 5},
) | {"features": [{"kind": "chat"}]}
BEND = Op("bend", np.tanh, [lambda grad, out, z: grad * (1 - out * out)])


def built_in(name, **tables):
    return lambda: load(name, settings=dotted(**tables))


MODELS = {
    "xor": built_in("xor", model={"dropout": 0.2}, train={"optimizer": "adam", "epochs": 30}),
    "three-classes": built_in(
        "three-classes",
        data={"size": 40},
        train={"optimizer": "momentum", "schedule": "inverse-sqrt", "batch": 7},
    ),
    "sparse": lambda: scenario(
        texts(), WORDS, model={"hidden": [3]}, train={"optimizer": "adagrad", "batch": 5}
    ),
    "table": lambda: shop.trained(
        2, steps=0, table=shop.rows(2, 40), model__hidden=[3], model__dtype="float32"
    ),
    "reverse": built_in("reverse", data={"size": 16}, train={"batch": 4, "epochs": 5}),
    "neighbors": built_in("neighbors", data={"size": 40}),
    "expression": built_in("expression"),
    "shapes": built_in(
        "shapes", data={"size": 16}, model={"dropout": 0.2}, train={"batch": 4, "epochs": 5}
    ),
    "word-order": built_in(
        "word-order", data={"size": 16}, model={"dropout": 0.2}, train={"batch": 4, "epochs": 5}
    ),
    "regression": built_in("bumps", data={"size": 40}, train={"batch": 4, "epochs": 5}),
    "layers": lambda: layers.build(
        EVERY_TEXT_LAYER, layers.texts([5, 1, 3, 2, 4, 6]), train__epochs=12
    ),
    "bigram": lambda: languages.model_of(languages.words(20), "bigram", train__epochs=12),
    "chat": lambda: load(conversation(0, 40), "parent", settings=CHAT),
    "plugin": lambda: load(
        "xor", settings={"model.activation": "bend", "train.epochs": 30}, templates={"bend": BEND}
    ),
}
