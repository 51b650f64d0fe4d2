"""Small made-up images and texts, and encoders that between them use every layer and option."""

import numpy as np
from stepgrad.scenarios import load


def conv(filters=2, size=3, **keys):
    return {"kind": "conv", "filters": filters, "size": size, "activation": "tanh", **keys}


def pool(take="max", **keys):
    return {"kind": "pool", "take": take, **keys}


EMBED = {"kind": "embedding", "size": 3, "scale": 1.0}
RNN, LSTM = {"kind": "rnn", "size": 2}, {"kind": "lstm", "size": 2}
POSITION = {"kind": "position"}
NORM, DROPOUT = {"kind": "layer-norm"}, {"kind": "dropout", "share": 0.2}


def dense(size=None, activation="gelu"):
    return {"kind": "dense", "activation": activation} | ({"size": size} if size else {})


def residual(*layers):
    return {"kind": "residual", "layers": list(layers)}


def attention(heads, **keys):
    return {"kind": "attention", "heads": heads, **keys}


def transformer(blocks=1, heads=2, **keys):
    return {"kind": "transformer", "blocks": blocks, "heads": heads, "expand": 2, **keys}


ENCODERS = {
    "image residual": [conv(3), residual(NORM, conv(3, padding=1)), pool(), dense(4), NORM],
    "text residual": [
        EMBED,
        residual(NORM, dense(4), residual(dense(4, "leaky-relu")), dense(3, "linear")),
        pool("mean"),
    ],
    "image conv": [conv(activation="relu")],
    "image conv strided": [conv(padding=2, stride=2), pool("mean")],
    "image two convs": [conv(3, 2, padding=1), pool(size=2), conv(2, 2, padding=1, stride=2)],
    "image overlapping max": [conv(padding=1), pool(size=3, stride=2), pool()],
    "image mean": [conv(size=1), pool("mean", size=2, stride=1)],
    "text bag": [EMBED, pool("mean")],
    "text conv": [EMBED, conv(padding=1, activation="relu"), pool()],
    "text two convs": [
        EMBED,
        conv(size=2, activation="sigmoid"),
        conv(stride=2, padding=2),
        pool(),
    ],
    "text windowed pools": [EMBED, pool(size=2, stride=1), pool("mean", size=2), pool("mean")],
    "text rnn": [EMBED, RNN],
    "text lstm": [EMBED, LSTM],
    "text window": [EMBED, {"kind": "window", "size": 2}, dense(2), pool("mean")],
    "text attention": [EMBED, POSITION, attention(3), attention(1, causal=True), pool()],
    "text transformer": [EMBED | {"size": 4}, POSITION, transformer(), pool("mean")],
    "text stacked": [EMBED, conv(size=2), LSTM, RNN, LSTM, pool()],
}

# Models for the next-token task, as their encoders and their hidden layers.
LANGUAGE_MODELS = {
    "bigram": ([{"kind": "bigram"}], []),
    "window": ([EMBED, {"kind": "window", "size": 3}], [4]),
    "rnn": ([EMBED, RNN], []),
    "lstm": ([EMBED | {"tied": True}, LSTM], [3]),
    "attention": ([EMBED, POSITION, attention(3)], []),
    "transformer": ([EMBED | {"size": 4, "tied": True}, POSITION, transformer(2)], []),
}


def images(height=5, width=6, classes=3):
    pixels = np.random.default_rng(1).random((12, height * width)).tolist()
    rows = [{f"p{at}": value for at, value in enumerate(row)} for row in pixels]
    rows = [row | {"label": f"c{at % classes}"} for at, row in enumerate(rows)]
    return rows, {"kind": "pixels", "shape": [height, width]}


def texts(lengths):
    random = np.random.default_rng(2)
    words = (" ".join(random.choice(list("abcdefgh"), length)) for length in lengths)
    rows = [{"text": text, "label": f"c{at % 2}"} for at, text in enumerate(words)]
    return rows, {"kind": "tokens", "column": "text", "max_length": max(lengths)}


def build(encoder, data, **settings):
    """A Trainer. Write `train__rate` for the key train.rate."""
    rows, template = data
    chosen = {"data.validation": 0, "data.test": 0, "features": [template]}
    chosen |= {"model.encoder": encoder, "train.batch": 4, "train.epochs": 4}
    chosen |= {key.replace("__", "."): value for key, value in settings.items()}
    return load(rows, "label", settings=chosen)


def case(name, lengths=(5, 0, 9, 1, 2, 7, 3, 12, 0, 4), **settings):
    return build(ENCODERS[name], images() if "image" in name else texts(lengths), **settings)


def language_case(folder, name, lengths=(5, 1, 9, 2, 7, 3), encoder=None, **settings):
    """A Trainer of one of those, on lines of random letters that it writes in `folder`."""
    random = np.random.default_rng(2)
    lines = ["".join(random.choice(list("abcde"), length)) for length in lengths]
    (folder / "lines.txt").write_text("\n".join(lines))
    layers, hidden = LANGUAGE_MODELS.get(name, (encoder, []))
    model = {"encoder": layers, "hidden": hidden, "dtype": "float64"}
    train = {"batch": "all", "epochs": 4, "optimizer": "sgd", "rate": 0.1, "warmup": 0}
    chosen = {"data.task": "next-token", "data.validation": 0, "data.test": 0}
    chosen |= {f"model.{key}": value for key, value in model.items()}
    chosen |= {f"train.{key}": value for key, value in train.items()}
    chosen |= {key.replace("__", "."): value for key, value in settings.items()}
    return load(folder / "lines.txt", settings=chosen)


def jostled(network):
    """A first state with no zero biases, which would hide mistakes."""
    state = network.start()
    state.weights[:] += np.random.default_rng(3).normal(0, 0.2, network.size)
    return state


def trace_of(network, state, row=None):
    return network.tracer.trace(state.weights, state.step, row)
