"""The built-in data sets: whose they are, how each is read, and how it is split."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ....engine.arrays import Array, Rows
from ....engine.data.table import Table
from ....engine.errors import UserError, suggest
from ...builtin import BUNDLED, LIBRARY
from ...format.schema import Data
from ...resources.loader import ResourceLoader
from ..raw_data import RawData
from ..reading.files import read_table, read_text
from ..texts import from_text
from .downloads import fetch

Files = dict[str, Path]


class PublicDataset(NamedTuple):
    read: Callable[[Files, Data], RawData]
    credit: str


def read_dataset(data: Data, resources: ResourceLoader) -> RawData:
    name = data.dataset or ""
    if name in BUNDLED:
        table = read_table(LIBRARY / BUNDLED[name], wanted=["label"])
        credit = "Model-written and model-labelled: its accuracy says nothing about real text."
        return RawData(table, "label", "classify", credit=credit)
    if name not in DATASETS:
        raise UserError(
            f"no data set {name!r}. {suggest(name, [*DATASETS, *BUNDLED])}", key="data.dataset"
        )
    dataset = DATASETS[name]
    files = fetch(name, dataset.credit, resources.progress)
    return replace(dataset.read(files, data), credit=dataset.credit)


def _by_tenths(numbers: Array) -> dict[str, Rows]:
    """Rows whose number ends in 7 are for validation, and in 8 or 9 for testing."""
    return {
        "validation": np.flatnonzero(numbers % 10 == 7),
        "test": np.flatnonzero(numbers % 10 > 7),
    }


def _by_file(tables: dict[str, Table], target: str) -> RawData:
    """Each table is the split of its name, with "train" first."""
    ends = np.cumsum([len(table) for table in tables.values()])
    splits = {
        name: np.arange(end - len(table), end)
        for (name, table), end in zip(tables.items(), ends, strict=True)
        if name != "train"
    }
    return RawData(Table.stack(list(tables.values())), target, "classify", splits)


def _sarcasm(files: Files, data: Data) -> RawData:
    table = read_table(files["GEN-sarc-notsarc.csv"], wanted=["class"])
    return RawData(table, "class", "classify", _by_tenths(np.arange(len(table))))


def _polarity(files: Files, data: Data) -> RawData:
    sides = {"positive": files["rt-polarity.pos"], "negative": files["rt-polarity.neg"]}
    rows = [
        (number, line.strip(), label)
        for label, path in sides.items()
        for number, line in enumerate(path.read_text("cp1252").removesuffix("\n").split("\n"))
    ]
    numbers, texts, labels = zip(*rows, strict=True)
    table = Table({"text": texts, "label": labels}, "rt-polarity")
    return RawData(table, "label", "classify", _by_tenths(np.array(numbers)))


def _homework(files: Files, data: Data) -> RawData:
    names = {"train": "polarity.train", "test": "polarity.dev"}
    columns = ["label", "text"]
    return _by_file({s: read_table(files[n], columns=columns) for s, n in names.items()}, "label")


def _pairs(stem: str) -> Callable[[Files, Data], RawData]:
    names = {"train": "train", "validation": "val", "test": "test"}
    return lambda files, data: _by_file(
        {split: read_table(files[f"{stem}_{name}.json"]) for split, name in names.items()}, "label"
    )


def _headlines(files: Files, data: Data) -> RawData:
    raw_data = _pairs("headline_binary")(files, data)
    # Its labels are whole sentences, which are too long to serve as the names of classes.
    labels = [
        "first" if s.startswith("Headline 1") else "second" for s in raw_data.table.texts("label")
    ]
    return replace(
        raw_data, table=Table(raw_data.table.columns | {"label": labels}, "upworthy-pairs")
    )


def _digits(files: Files, data: Data) -> RawData:
    names = {"train": "optdigits.tra", "test": "optdigits.tes"}
    return _by_file({s: read_table(files[n], wanted=["Class"]) for s, n in names.items()}, "Class")


def _penguins(files: Files, data: Data) -> RawData:
    return RawData(read_table(files["penguins.csv"], wanted=["species"]), "species")


def _names(files: Files, data: Data) -> RawData:
    """Of every twenty lines, the last is for testing and the one before it for validation."""
    raw_data = from_text(read_text(files["names.txt"]), "names", data)
    if raw_data.is_stream:
        return raw_data
    offsets = np.arange(len(raw_data.table)) % 20
    splits = {"validation": np.flatnonzero(offsets == 18), "test": np.flatnonzero(offsets == 19)}
    return replace(raw_data, splits=splits)


def _shakespeare(files: Files, data: Data) -> RawData:
    """The last tenth is for testing, as usual, and the twentieth before it for validation."""
    text = read_text(files["input.txt"])
    breaks = [len(text) * 85 // 100, len(text) * 9 // 10]
    raw_data = from_text(text, "tiny-shakespeare", data, breaks)
    if not raw_data.is_stream or len(text) > data.max_characters:
        return raw_data
    ends = np.cumsum([len(window) for window in raw_data.table.texts("text")])
    parts = np.searchsorted(breaks, ends)
    splits = {"validation": np.flatnonzero(parts == 1), "test": np.flatnonzero(parts == 2)}
    return replace(raw_data, splits=splits)


def _irc(files: Files, data: Data) -> RawData:
    from .irc import read_irc

    return read_irc(files, data)


_PANG = "Pang and Lee, Seeing Stars, ACL 2005."
_ZHOU = "Zhou, Liu, Srivastava, Mei and Tan, Hypothesis Generation with Large Language Models, 2024"
DATASETS = {
    "sarcasm-v2": PublicDataset(
        _sarcasm,
        "Sarcasm Corpus V2: Oraby, Harrison, Reed, Hernandez, Riloff and Walker, Creating and "
        "Characterizing a Diverse Corpus of Sarcasm in Dialogue, SIGDIAL 2016.",
    ),
    "irc-disentanglement": PublicDataset(
        _irc,
        "Ubuntu IRC logs: Kummerfeld, Gouravajhala, Peper, Athreya, Gunasekara, Ganhotra, Patel, "
        "Polymenakos and Lasecki, A Large-Scale Corpus for Conversation Disentanglement, ACL 2019 "
        "(CC BY 4.0).",
    ),
    "rt-polarity": PublicDataset(_polarity, f"Sentence polarity data set: {_PANG}"),
    "cs221-polarity": PublicDataset(_homework, f"Stanford CS221's split of the reviews of {_PANG}"),
    "tweet-pairs": PublicDataset(
        _pairs("retweet"), f"Released with {_ZHOU}; designed after Tan, Lee and Pang, ACL 2014."
    ),
    "upworthy-pairs": PublicDataset(
        _headlines,
        f"Released with {_ZHOU}; by their content, from the Upworthy Research Archive (Matias, "
        "Munger, Aubin Le Quere and Ebersole, 2021).",
    ),
    "optdigits": PublicDataset(
        _digits,
        "Optical Recognition of Handwritten Digits: Alpaydin and Kaynak, UCI Machine Learning "
        "Repository, 1998.",
    ),
    "penguins": PublicDataset(
        _penguins,
        "Measured by Kristen Gorman and the Palmer Station LTER. Horst, Hill and Gorman, "
        "palmerpenguins, 2020 (CC0).",
    ),
    "names": PublicDataset(
        _names,
        "First names from the US Social Security Administration's list for 2018, as collected by "
        "Andrej Karpathy for makemore (MIT).",
    ),
    "tiny-shakespeare": PublicDataset(
        _shakespeare,
        "Shakespeare's plays (public domain), as joined by Andrej Karpathy for char-rnn.",
    ),
}
