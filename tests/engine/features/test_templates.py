"""The contract that every template keeps. A new kind needs one more line in CASES."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import msgspec
import numpy as np
import pytest
from stepgrad.engine.data.table import Table
from stepgrad.engine.features.catalog import TEMPLATES, AnyTemplate
from stepgrad.engine.features.template import Fitted, ParsedWord, Training
from stepgrad.engine.features.text.next_token import Vocabulary
from stepgrad.scenarios.resources.loader import ResourceLoader

TEXT = {"column": "text"}
PAIR = {"first": "text", "second": "reply"}
EVERY_OPTION = {"n": [1, 2, 3], "value": "tfidf", "sublinear": True, "bayes": True, "weight": 0.5}
EVERY_OPTION |= {"normalize": True, "masks": ["url", "number", "name"], "max_features": 40}
INNER = [{"kind": "words", "n": [1, 2], "bayes": True, **TEXT}, {"kind": "surface", **TEXT}]

# A kind, or "kind variant", with its keys.
CASES = {
    "number": {"columns": ["x1", "x2"], "scale": "standard"},
    "log": {"columns": ["x1", "x2"]},
    "sine": {"columns": ["x1"], "frequency": 2.0},
    "product": {"terms": ["x1^2+x2^2", "x1*x2"], "scale": "standard"},
    "product of degree": {"columns": ["x1", "x2"], "degree": 3},
    "buckets": {"column": "x1", "count": 3},
    "piecewise": {"columns": ["x1", "x2"], "count": 3},
    "piecewise centred": {"columns": ["x1"], "centre": True, "weight": 2.0},
    "category": {"columns": ["who", "text"]},
    "scaled": {"columns": ["x1", "x2"], "mean": [1.0, 2.0], "std": [3.0, 4.0], "fill": [0.0, 5.0]},
    "scaled not at all": {"columns": ["x1", "x2"]},
    "listed": {"column": "who", "values": ["bo", "", "ann", "nobody"]},
    "date": {"column": "sent"},
    "pixels": {"shape": [1, 2], "divide": 16.0},
    "strings": {"longer_than": [9], "first": [2], "last": [1, 3], "contains": ["Not"], **TEXT},
    "words": TEXT,
    "words in full": {"stem": True, "stop_words": True, "negation": True, **EVERY_OPTION, **TEXT},
    "words at spaces": {"tokens": "whitespace", "lower": False, "min_count": 2, **TEXT},
    "characters": {**EVERY_OPTION, **TEXT},
    "characters across words": {"within_words": False, **TEXT},
    "tokens": TEXT,
    "tokens in part": {"min_count": 2, "max_features": 3, "max_length": 4, **TEXT},
    "lexicon": TEXT,
    "tags": TEXT,
    "arcs": TEXT,
    "patterns": {"frequent": 6, "min_count": 1, "max_features": 20, **TEXT},
    "surface": {"measures": "all", **TEXT},
    "gap": {"first": "sent", "second": "seen", "log": True},
    "gap in buckets": {"first": "sent", "second": "seen", "edges": ["1m", "1h"]},
    "overlap": {"value": "tfidf", **PAIR},
    "overlap in total": {"measures": ["cosine"], **PAIR},
    "similarity": PAIR,
    "similarity in characters": {"of": "characters", "n": [2, 3], **PAIR},
    "sparse": {"column": "vector", "scale": "unit"},
    "same": PAIR,
    "mentions": {"who": "who", **TEXT},
    "difference": {"templates": INNER, **PAIR},
    "chat": {"layout": {"time": "sent", "speaker": "who"}, "groups": ["time", "words", "form"]},
    "custom": {"function": "letters", "columns": ["text"]},
}
COLUMNS = ["text", "reply", "who", "x1", "x2", "sent", "seen"]
TRAINING = [
    ["I do not like this film!", "this film", "ann", 1, 2, "2024-01-01 09:00", "2024-01-01 09:05"],
    ["Ann, I like this book.", "not this book", "ann", 30, -1, "2024-02-06 18:00", None],
    ["Trees died for this book?", "TREES died", "bo", 0.5, None, "2024-03-02 09:00", "2024-03-03"],
    ["good, not bad :) 42", "good, not bad :) 42", "", -4, 7, None, "2024-03-03"],
    ["यह फ़िल्म अच्छी है", "अच्छी", "李", 900, 3, "2023-12-31 23:00", "2024-01-01"],
]
HELD_OUT = {
    "empty": ["", "", "", "", "", "", ""],
    "missing": [None] * 7,
    "spaces": [" \n\t", "\u00a0", " ", " ", "NA", " ", " "],
    "very long": [
        "not this book, " * 800 + "y" * 5_000,
        "this " * 900,
        "z" * 999,
        1e9,
        0,
        *[None] * 2,
    ],
    "non-Latin": [
        "李说 İyi cafe\u0301 👩‍👩‍👧 don’t \x1b[0m",
        "хорошо 说",
        "李",
        2,
        2,
        "2031-07-04",
        None,
    ],
}


class FakeParser(ResourceLoader):
    """Tags each word by its length, and hangs it on the word before."""

    def parses(self, texts, file):
        return [
            [
                ParsedWord(w, f"L{len(w) % 3}", "dep", max(i - 1, 0))
                for i, w in enumerate(text.split())
            ]
            for text in texts
        ]


RESOURCES = FakeParser(Path(), {"letters": lambda row: dict.fromkeys(set(row["text"] or ""), 2)})
every_case = pytest.mark.parametrize("case", CASES)


def build(case):
    return msgspec.convert({"kind": case.split()[0], **CASES[case]}, AnyTemplate)


def table(rows):
    columns = {name: [row[at] for row in rows] for at, name in enumerate(COLUMNS)}
    vectors = [f"1:0.5 {len(row[0]) + 1}:2" if row[0] else "" for row in rows]
    return Table(columns | {"vector": vectors})


def fit(case, rows, first=0, count=None):
    chosen = np.arange(count or len(TRAINING))
    return build(case).fit(table(rows), Training(first + chosen, chosen % 2), RESOURCES)


def dense(matrix):
    if getattr(matrix, "lengths", None) is not None:  # a sequence, taken as a bag
        return np.column_stack([matrix.column(feature) for feature in range(matrix.width)])
    if getattr(matrix, "candidates", 1) > 1:  # a chat: only the message itself needs no context
        return matrix.block(np.arange(len(matrix.log)))[:: matrix.candidates]
    assert matrix.dtype == np.float64
    if isinstance(matrix, np.ndarray):
        return matrix
    assert matrix.format == "csr"
    assert all(np.all(np.diff(row) > 0) for row in np.split(matrix.indices, matrix.indptr[1:-1]))
    return matrix.toarray()


def test_every_kind_has_a_case():
    # A vocabulary makes targets too, and needs room for held-out lines. See test_next_token.py.
    assert {type(build(case)) for case in CASES} == set(TEMPLATES) - {Vocabulary}


@every_case
def test_transform_gives_the_bits_of_fit_after_a_trip_through_json(case):
    rows = TRAINING + list(HELD_OUT.values())
    fitted, matrix = fit(case, rows)
    matrix = dense(matrix)
    assert matrix.shape == (len(rows), len(set(fitted.names)))
    assert np.isfinite(matrix).all() and matrix.any()
    stored = msgspec.json.decode(msgspec.json.encode(fitted), type=Fitted)
    assert stored == fitted
    template = msgspec.json.decode(msgspec.json.encode(build(case)), type=AnyTemplate)
    assert np.array_equal(dense(template.transform(table(rows), stored, RESOURCES)), matrix)
    for row, expected in zip(rows, matrix, strict=True):
        assert np.array_equal(
            dense(template.transform(table([row]), stored, RESOURCES))[0], expected
        )
    assert dense(template.transform(table([]), stored, RESOURCES)).shape == (0, len(fitted.names))


@every_case
def test_nothing_is_learned_from_held_out_rows(case):
    alone, matrix = fit(case, TRAINING)
    others = list(HELD_OUT.values()) + [TRAINING[2]] * 3
    together, longer = fit(case, others + TRAINING, first=len(others))
    assert together == alone
    assert np.array_equal(dense(longer)[len(others) :], dense(matrix))


@every_case
@pytest.mark.parametrize("odd", HELD_OUT)
def test_odd_rows_alone_can_be_trained_on(case, odd):
    fitted, matrix = fit(case, [HELD_OUT[odd], TRAINING[0]], count=1)
    assert dense(matrix).shape == (2, len(fitted.names))
    assert np.isfinite(dense(matrix)).all()


@every_case
def test_it_needs_only_the_columns_that_it_names(case):
    template, (fitted, matrix) = build(case), fit(case, TRAINING)
    needed = template.reads() or fitted.state["columns"]
    narrow = Table({name: table(TRAINING).column(name) for name in needed})
    assert np.array_equal(dense(template.transform(narrow, fitted, RESOURCES)), dense(matrix))
    assert template.label


@every_case
def test_stages_are_text_and_spans_lie_in_their_cells(case):
    template, (fitted, _) = build(case), fit(case, TRAINING)
    for cells in TRAINING + [HELD_OUT[odd] for odd in HELD_OUT if odd != "very long"]:
        row = table([cells])
        for name, text in template.stages(row, fitted, RESOURCES):
            assert name and isinstance(text, str)
        values = dense(template.transform(row, fitted, RESOURCES))[0]
        for column, start, end, feature, _ in template.spans(row, fitted, RESOURCES):
            assert 0 <= start < end <= len(row.texts(column)[0])
            # In a difference the two sides may cancel, and so may the scores of a lexicon.
            assert feature is None or values[feature] or case in ("difference", "lexicon")


def everything():
    fits = {case: fit(case, TRAINING) for case in CASES}
    return {case: [f.names, f.state, dense(matrix).tolist()] for case, (f, matrix) in fits.items()}


def test_results_do_not_depend_on_the_hash_seed():
    code = f"import json, runpy; print(json.dumps(runpy.run_path({__file__!r})['everything']()))"
    for seed in "12":
        env = os.environ | {"PYTHONHASHSEED": seed}
        printed = subprocess.check_output([sys.executable, "-c", code], env=env)
        assert json.loads(printed) == everything()


@pytest.mark.parametrize("template", TEMPLATES)
def test_the_manual_lists_every_kind_and_key(template):
    manual = (Path(__file__).parents[3] / "docs/features.md").read_text("utf-8")
    sections = {part.split("\n")[0]: part for part in re.split(r"(?m)^#+ ", manual)}
    own = next(
        text for title, text in sections.items() if f"`{template.__struct_config__.tag}`" in title
    )
    # A section may point to another for the keys that several kinds share.
    shared = [text for title, text in sections.items() if f"[{title.lower()}]" in own]
    text = " ".join([own, sections["Features"], *shared])
    assert [key for key in template.__struct_fields__ if f"`{key}`" not in text] == []
    assert template.__doc__.split("\n")[0].endswith(".")
