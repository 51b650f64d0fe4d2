"""Ways to plant each kind of fault in a table, whose target is the column `y`.

Each plant takes a frame and a random generator. The tests and the benchmark share them.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from stepgrad.scenarios import load

# A network with nothing to protect it, as a student would write one.
PLAIN = {
    "candidate": "network", "model.hidden": [32], "model.activation": "relu",
    "train.optimizer": "adam", "train.rate": 0.003, "train.schedule": "constant",
    "train.warmup": 0, "train.l1": 0, "train.l2": 0, "train.batch": 32, "train.epochs": 20,
}  # fmt: skip
SGD = PLAIN | {"train.optimizer": "sgd", "train.rate": 0.05}


@dataclass
class Case:
    frame: pd.DataFrame
    settings: dict[str, Any] = field(default_factory=dict)
    test: pd.DataFrame | None = None  # for a file of its own
    commands: tuple[str, ...] = ()  # They are run before the training.
    columns: tuple[str, ...] = ()  # The finding has to name one of these.

    def load(self, folder, settings=None, search=True):
        """With other settings, it is trained afresh, and so without the commands."""
        self.frame.to_csv(folder / "rows.csv", index=False)
        chosen = self.settings | (settings or {})
        if self.test is not None:
            self.test.to_csv(folder / "test.csv", index=False)
            chosen["data.test_file"] = str(folder / "test.csv")
        trainer = load(folder / "rows.csv", "y", settings=chosen, search=search)
        for command in self.commands if settings is None else ():
            trainer.do(command)
        return trainer


def measurements(frame):
    return [n for n in frame.drop(columns="y").select_dtypes("number") if frame[n].nunique() > 10]


def _other_classes(labels, random):
    classes, codes = np.unique(labels, return_inverse=True)
    return classes[(codes + random.integers(1, len(classes), len(codes))) % len(classes)]


def status(frame, random):
    """It agrees with the target on 99.8% of the rows. It is asked for, lest the guess drop it."""
    wrong = random.permutation(len(frame)) < max(0.002 * len(frame), 1)
    cells = np.where(wrong, _other_classes(frame.y, random), frame.y)
    frame = frame.assign(status=[f"was {cell}" for cell in cells])
    return Case(frame, {"data.kinds.status": "category"}, columns=("status",))


def payout(frame, random):
    """A sum that is paid for most rows of one class, and is 0 for all others."""
    paid = (frame.y == frame.y.value_counts().index[1]) & (random.random(len(frame)) < 0.9)
    amounts = (paid * random.lognormal(6, 1, len(frame))).round(2)
    return Case(frame.assign(paid=amounts), columns=("paid",))


def tax(frame, random):
    """1.2% of the target, give or take 1%."""
    amounts = 0.012 * frame.y * random.normal(1, 0.01, len(frame))
    return Case(frame.assign(levy=amounts), columns=("levy",))


def parts(frame, random):
    shares = random.dirichlet([3, 2, 1], len(frame)).T
    found = {name: share * frame.y for name, share in zip("ABC", shares, strict=True)}
    return Case(frame.assign(**{f"part{n}": v for n, v in found.items()}), columns=("partA",))


def _altered(frame, random):
    """Numbers are off by 1% of their spread, and a text gets a word of its own."""
    frame = frame.copy()
    for name in measurements(frame):
        frame[name] = frame[name] + random.normal(0, 0.01 * frame[name].std(), len(frame))
    for name in {"text", "other"} & set(frame):
        frame[name] = [f"{text} via{row}" for row, text in enumerate(frame[name])]
    return frame


def copied_test_file(frame, random):
    """A third of the test file's rows are in the training file too."""
    test, train = frame[: len(frame) // 5], frame[len(frame) // 5 :]
    return Case(train, test=pd.concat([test, train[: len(test) // 2]]))


def near_copies(frame, random):
    """Rows were augmented before they were split."""
    half = frame[: len(frame) * 2 // 3]
    return Case(pd.concat([half, _altered(half[::2], random)]))


def near_copied_test_file(frame, random):
    test, train = frame[: len(frame) // 5], frame[len(frame) // 5 :]
    return Case(train, test=pd.concat([test, _altered(train[: len(test) // 2], random)]))


def _in_small_units(frame, settings):
    """One column is in units that make it about 5,000, and nothing is standardised."""
    names = measurements(frame)
    frame = frame.assign(**{n: (frame[n] - frame[n].mean()) / frame[n].std() for n in names})
    frame[names[0]] = (5000 + 1000 * frame[names[0]]).round(3)
    features = [{"kind": "number", "columns": names, "scale": "none"}]
    settings = {key: value for key, value in settings.items() if key != "candidate"}
    settings |= {"features": features, "data.validation": 0.15, "data.test": 0.15}
    return Case(frame, settings, columns=(names[0],))


def unscaled_linear(frame, random):
    return _in_small_units(frame, {"train.optimizer": "sgd", "train.rate": 0.05, "train.batch": 32})


def unscaled_tanh(frame, random):
    return _in_small_units(frame, SGD | {"model.activation": "tanh"})


def _with(settings, *commands):
    return lambda frame, random: Case(frame, settings, commands=commands)


def memorised(frame, random):
    """A large network goes over a few rows again and again, and its last epoch is kept."""
    settings = {"model.hidden": [64, 64], "train.epochs": 150, "train.keep": "last"}
    return Case(frame[:600], PLAIN | settings | {"data.validation": 0.4, "data.test": 0.3})


def shuffled_labels(frame, random):
    return Case(frame.assign(y=random.permutation(frame.y)))


def rare_class(frame, random):
    """The two commonest classes, of which the second is cut to 3% of the rows."""
    common, rare = (frame[frame.y == name] for name in frame.y.value_counts().index[:2])
    return Case(pd.concat([common, rare[: max(len(common) // 32, 16)]]))


def new_sensor(frame, random):
    """In the test file, one column reads two standard deviations too high."""
    name, cut = measurements(frame)[0], len(frame) // 4
    test = frame[:cut].assign(**{name: frame[name][:cut] + 2 * frame[name].std()})
    return Case(frame[cut:], test=test, columns=(name,))


def other_population(frame, random):
    """The test file has the rows that are highest in one column."""
    name = max(measurements(frame), key=lambda name: frame[name].nunique())
    is_high = frame[name].rank(method="first", pct=True) > 0.75
    return Case(frame[~is_high], test=frame[is_high], columns=(name,))


def flipped_labels(frame, random):
    wrong = random.random(len(frame)) < 0.15
    return Case(frame.assign(y=np.where(wrong, _other_classes(frame.y, random), frame.y)))


DEEP = {"model.hidden": [16] * 8, "model.activation": "sigmoid"}
DEAD = [f"set bias->h{unit} -30" for unit in range(1, 30)]
# For each plant: the kind of finding, the sorts of data that it suits, and the function.
PLANTS = {
    "status": ("leak", ("classes", "texts"), status),
    "payout": ("leak", ("classes",), payout),
    "tax": ("leak", ("numbers",), tax),
    "parts": ("leak", ("numbers",), parts),
    "copied test file": ("duplicates", ("classes", "texts"), copied_test_file),
    "near copies": ("duplicates", ("classes", "numbers", "texts"), near_copies),
    "near-copied test file": ("duplicates", ("numbers",), near_copied_test_file),
    "unscaled, linear": ("scale", ("classes", "numbers"), unscaled_linear),
    "unscaled, tanh": ("scale", ("classes",), unscaled_tanh),
    "sgd at 30": ("rate", ("classes", "numbers"), _with(SGD | {"train.rate": 30})),
    "adam at 3": ("rate", ("classes",), _with(PLAIN | {"train.rate": 3})),
    "sgd at 0.00001": ("rate", ("classes",), _with(SGD | {"train.rate": 1e-5})),
    "negative biases": ("dead-units", ("classes", "numbers"), _with(PLAIN, *DEAD)),
    "large first weights": (
        "saturated-units", ("classes", "numbers"),
        _with(SGD | {"model.activation": "tanh", "model.init_scale": 20}),
    ),
    "eight sigmoid layers": ("vanishing-gradient", ("classes", "numbers"), _with(SGD | DEEP)),
    "memorised": ("overfitting", ("hard",), memorised),
    "heavy penalty": ("underfitting", ("classes", "numbers"), _with(SGD | {"train.l2": 3})),
    "two updates": (
        "underfitting", ("classes",), _with(SGD | {"train.epochs": 1, "train.batch": 600})
    ),
    "shuffled labels": ("no-skill", ("classes", "numbers", "texts"), shuffled_labels),
    "rare class": ("imbalance", ("hard classes", "texts"), rare_class),
    "new sensor": ("shift", ("classes",), new_sensor),
    "other population": ("shift", ("numbers",), other_population),
    "flipped labels": ("label-noise", ("classes",), flipped_labels),
}  # fmt: skip


def made_up(sort, rows=600):
    """A healthy table of one of the sorts that plants suit."""
    random = np.random.default_rng(1)
    x = random.normal(size=(rows, 6)).round(4)
    signal = x @ [1, -1, 1, 0.5, -0.5, 0] + random.normal(0, 2 if "hard" in sort else 0.4, rows)
    classes = np.where(signal > 0, "yes", "no")
    if sort == "texts":
        words = random.integers(300, size=(rows, 10))
        cues = [f"{y}{row % 19}" * (row % 4 > 0) for row, y in enumerate(classes)]
        texts = [" ".join([*(f"w{n}" for n in w), cue]) for w, cue in zip(words, cues, strict=True)]
        return pd.DataFrame({"text": texts, "y": classes})
    frame = pd.DataFrame(x, columns=["age", "size", "speed", "depth", "mass", "heat"])
    return frame.assign(y=(100 + 10 * signal).round(3) if sort == "numbers" else classes)
