"""The array forms of splitting, numbering and weighting, against plain Python."""

import random
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer
from stepgrad.engine.data.inputs import as_inputs
from stepgrad.engine.data.table import Table
from stepgrad.engine.features.pipeline import Pipeline
from stepgrad.engine.features.template import Training
from stepgrad.engine.features.text import grams, pieces, weighting
from stepgrad.engine.features.text.numbering import ABSENT, Numbering
from stepgrad.engine.features.text.pairs import Overlap
from stepgrad.engine.features.text.similarity import Similarity
from stepgrad.engine.features.text.words import Characters, Words
from stepgrad.scenarios.resources.loader import ResourceLoader

RESOURCES = ResourceLoader(Path())
PARTS = [
    "a",
    "b",
    "abcdefgh",
    "abcdefg",
    "\0",
    "!",
    "é",
    "語",
    "😀",
    "\ud83d",
    " ",
    " ",
    "\n",
    "\xa0",
]


def texts_of(count, seed, words=300):
    rng = random.Random(seed)
    known = [f"w{n}" for n in range(words)]
    return [" ".join(rng.choices(known, k=rng.randrange(12))) for _ in range(count)]


def fit(template, table):
    return template.fit(table, Training(np.arange(len(table))), RESOURCES)


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(st.lists(st.sampled_from(PARTS), max_size=14).map("".join), max_size=12))
def test_pieces_are_those_of_str_split(texts):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pieces, "FEW", 0)
        patch.setattr(grams, "CHUNK_SIZE", 100)
        found = pieces.pieces_of(texts)
    expected = [piece for text in texts for piece in text.split()]
    assert found.listed() == expected
    assert found.lengths().tolist() == [len(text.split()) for text in texts]
    assert found.words == list(dict.fromkeys(expected))


def test_a_key_keeps_its_number_as_the_table_grows():
    rng, numbering, known = np.random.default_rng(0), Numbering(), {}
    for shift in (0, 0, 32, 50, 0, 50):
        keys = rng.integers(-3000, 3000, 2500) << shift
        assert numbering.find(keys).tolist() == [known.get(key, ABSENT) for key in keys.tolist()]
        for key, number in zip(keys.tolist(), numbering.add(keys).tolist(), strict=True):
            assert known.setdefault(key, number) == number
    assert sorted(known.values()) == list(range(len(numbering)))


@pytest.mark.parametrize("n", [[1], [1, 2], [2, 3], [3]])
def test_new_texts_are_found_in_a_vocabulary_as_scikit_learn_finds_them(n):
    old, new = texts_of(400, 0, words=12), [*texts_of(400, 1, words=15), "w1 " * 70_000]
    template = Words(column="t", n=n, value="tfidf", sublinear=True, normalize=True, min_count=2)
    fitted, _ = fit(template, Table({"t": old}))
    peer = TfidfVectorizer(ngram_range=(n[0], n[-1]), sublinear_tf=True, min_df=2).fit(old)
    for texts in (new, new[:2]):  # Many texts use the index, and a few do without it.
        found = template.transform(Table({"t": texts}), fitted, RESOURCES)
        np.testing.assert_allclose(found.toarray(), peer.transform(texts).toarray(), atol=1e-12)


@pytest.mark.parametrize("options", [{}, {"value": "binary"}, {"value": "tfidf", "weight": 0.3}])
@pytest.mark.parametrize("normalize", [False, True])
def test_stored_counts_give_the_same_bits_as_stored_values(monkeypatch, options, normalize):
    table = Table({"t": [*texts_of(3000, 0), "w1 " * 300]})
    template = Words(column="t", n=[1, 2], normalize=normalize, **options)
    plain = as_inputs(fit(template, table)[1])
    monkeypatch.setattr(weighting, "MANY", 0)
    compact = fit(template, table)[1]
    assert isinstance(compact, weighting.WeightedCounts)
    assert (compact.matrix != plain.matrix).nnz == 0
    np.testing.assert_array_equal(compact.column(1), plain.matrix[:, [1]].toarray()[:, 0])
    for size in (1, 5, 1500):
        rows = np.arange(3000, 3000 - size, -1)
        expected, (x, used) = plain.matrix[rows], compact.batch(rows)
        assert (compact.block(rows) != expected).nnz == 0
        assert abs(expected[:, used] - x).sum() == 0 and expected[:, used].nnz == expected.nnz


@pytest.mark.parametrize("fetched", [1, 500, 100_000])
def test_batches_that_are_fetched_together_hold_their_own_rows(monkeypatch, fetched):
    inputs = as_inputs(fit(Words(column="t"), Table({"t": ["", *texts_of(300, 0)]}))[1])
    monkeypatch.setattr(inputs, "FETCHED", fetched)
    rows, ends = np.random.default_rng(0).permutation(301), [7, 14, 15, 22, 290, 301]
    for own, (x, used) in zip(np.split(rows, ends[:-1]), inputs.batches(rows, ends), strict=True):
        expected = inputs.matrix[own]
        assert abs(expected[:, used] - x).sum() == 0 and expected[:, used].nnz == expected.nnz


def test_the_templates_of_a_pair_cut_each_column_once(monkeypatch):
    table, pair = Table({"a": texts_of(50, 0), "b": texts_of(50, 1)}), {"first": "a", "second": "b"}
    templates = [Words(column="a"), Words(column="b"), Characters(column="a"), Overlap(**pair)]
    templates += [Similarity(**pair), Similarity(of="characters", n=[3], **pair)]
    pipeline = Pipeline([(template, fit(template, table)[0]) for template in templates], RESOURCES)
    cut, original = [], pieces._pieces_of
    monkeypatch.setattr(
        pieces, "_pieces_of", lambda *given: cut.append(given[0]) or original(*given)
    )
    pipeline.transform(table)
    assert cut == [table.column("a"), table.column("b")]
