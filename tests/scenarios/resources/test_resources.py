import csv
from collections import Counter
from importlib import resources
from importlib.util import find_spec

import numpy as np
import pytest
from stepgrad.engine.data.table import Table
from stepgrad.engine.errors import UserError
from stepgrad.engine.features.template import Training
from stepgrad.engine.features.text.syntax import Arcs, Tags
from stepgrad.scenarios.files.access import Access
from stepgrad.scenarios.resources import parses
from stepgrad.scenarios.resources.loader import ResourceLoader

needs_spacy = pytest.mark.skipif(
    not (find_spec("spacy") and find_spec(parses.MODEL)), reason="needs spaCy and en_core_web_sm"
)


def test_vader_is_built_in_and_not_stored(tmp_path):
    resources = ResourceLoader(tmp_path)
    assert resources.lexicon("vader")["good"] > 0 > resources.lexicon("vader")["bad"]
    assert resources.lexicons == {}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_word_list_is_read_once_and_then_needs_no_file(tmp_path, encoding):
    path = tmp_path / "words.txt"
    path.write_bytes("Superb 2.5\r\n# a note\n\ndull,-1\ncafé\ncan’t\t-2\n".encode(encoding))
    first = ResourceLoader(tmp_path, access=Access([tmp_path]))
    expected = {"superb": 2.5, "dull": -1, "café": 1, "can't": -2}
    assert first.lexicon("words.txt") == expected
    path.unlink()
    assert ResourceLoader(tmp_path, lexicons=first.lexicons).lexicon("words.txt") == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "no word list"), ("", "no words"), ("a\nvery good", "line 2"), ("a nan", "line 1")],
)
def test_a_bad_word_list_is_explained(tmp_path, content, message):
    if content is not None:
        (tmp_path / "words.txt").write_text(content)
    with pytest.raises(UserError, match=message):
        ResourceLoader(tmp_path, access=Access([tmp_path])).lexicon("words.txt")


def test_an_unknown_function_says_how_to_give_one(tmp_path):
    with pytest.raises(UserError, match=r"Did you mean 'length'.*--plugin"):
        ResourceLoader(tmp_path, {"length": dict}).function("lenght")


@pytest.mark.parametrize("count", [1, parses.FEWEST_TO_STORE])
def test_a_missing_model_says_how_to_install_it(tmp_path, monkeypatch, count):
    monkeypatch.setattr(parses, "MODEL", "absent_model")
    for name in ("language", "model_version"):
        monkeypatch.setattr(parses, name, getattr(parses, name).__wrapped__)
    with pytest.raises(UserError, match="spacy download en_core_web_sm"):
        ResourceLoader(tmp_path).parses(["text"] * count)


@needs_spacy
def test_tags_and_arcs_from_the_real_model(tmp_path):
    table, resources = (
        Table({"text": ["She  hated the dull film.", "", "很好"]}),
        ResourceLoader(tmp_path),
    )
    training, row = Training(np.arange(1)), table.take(np.arange(1))
    tags, arcs = Tags(column="text"), Arcs(column="text")
    fitted, _ = tags.fit(table, training, resources)
    assert tags.stages(row, fitted, resources)[1][1] == "PRON | VERB | DET | ADJ | NOUN | PUNCT"
    assert "text tags:ADJ NOUN" in fitted.names
    fitted, _ = arcs.fit(table, training, resources)
    feature = fitted.names.index("text arcs:amod(film,dull)")
    assert ("text", 15, 19, feature, "arcs") in arcs.spans(row, fitted, resources)


@needs_spacy
def test_parses_are_cached_by_content(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    texts, reports = [f"I read {n} books." for n in range(20)], []
    resources = ResourceLoader(tmp_path, progress=lambda *report: reports.append(report))
    first = resources.parses(texts)
    assert reports == [("parsing", 20, 20)]
    (stored,) = tmp_path.glob("stepgrad/parses/*.json")
    assert stored.stat().st_mode & 0o077 == 0
    stored.write_text('[[["half')
    assert resources.parses(texts) == first
    assert resources.parses(texts[::-1]) == first[::-1]
    monkeypatch.setattr(parses, "language", lambda: pytest.fail("parsed again"))
    assert resources.parses(texts) == first


@pytest.mark.parametrize(
    ("name", "counts"),
    [("sarcasm", {"sarcastic": 200, "sincere": 200}), ("emails", {"email": 60, "other": 60})],
)
def test_the_built_in_texts_are_balanced_and_distinct(name, counts):
    text = (resources.files("stepgrad.scenarios") / f"library/{name}.csv").read_text("utf-8")
    rows = list(csv.DictReader(text.splitlines()))
    assert Counter(row["label"] for row in rows) == counts
    assert len({row["text"] for row in rows}) == len(rows)
