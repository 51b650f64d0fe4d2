"""What each template computes, against worked examples and independent implementations."""

import random
import re
from datetime import UTC, datetime
from pathlib import Path

import msgspec
import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.naive_bayes import MultinomialNB
from stepgrad.engine import limits
from stepgrad.engine.data.table import Table
from stepgrad.engine.errors import UserError
from stepgrad.engine.features.catalog import AnyTemplate
from stepgrad.engine.features.template import Training
from stepgrad.engine.features.text import grams, patterns
from stepgrad.scenarios import load
from stepgrad.scenarios.resources.loader import ResourceLoader

TOKEN = r"[#@]?\w+(?:'\w+)*|[^\w\s]"


class Fit:
    """A template fitted on the first `train` rows; a list of texts is the column "text"."""

    def __init__(self, kind, data, train=None, labels=None, functions=None, **keys):
        if isinstance(data, list):
            data, keys = {"text": data}, {"column": "text", **keys}
        self.template = msgspec.convert({"kind": kind, **keys}, AnyTemplate)
        self.table, self.resources = Table(data), ResourceLoader(Path(), functions or {})
        training = Training(np.arange(train or len(self.table)), labels)
        self.fitted, matrix = self.template.fit(self.table, training, self.resources)
        self.names = self.fitted.names
        self.matrix = matrix if isinstance(matrix, np.ndarray) else matrix.toarray()

    def row(self, at):
        return {
            name: value for name, value in zip(self.names, self.matrix[at], strict=True) if value
        }

    def stages(self, at):
        row = self.table.take(np.array([at]))
        return dict(self.template.stages(row, self.fitted, self.resources))

    def spans(self, at):
        row = self.table.take(np.array([at]))
        return [
            (row.texts(column)[0][start:end], None if feature is None else self.names[feature])
            for column, start, end, feature, _ in self.template.spans(
                row, self.fitted, self.resources
            )
        ]


@pytest.fixture
def texts(monkeypatch):
    """Random sentences, read in many small chunks."""
    monkeypatch.setattr(grams, "CHUNK_SIZE", 300)
    monkeypatch.setattr(patterns, "BLOCK_CELLS", 200)
    rng = random.Random(0)
    words = "the a The not, it's film (dull) fine! #1 @bo so-so ... plot cast été ? b c"
    return [" ".join(rng.choices(words.split(), k=rng.randrange(16))) for _ in range(120)]


@pytest.mark.parametrize(
    ("keys", "peer"),
    [
        ({}, CountVectorizer(token_pattern=TOKEN)),
        (
            {"n": [3, 2], "min_count": 2},
            CountVectorizer(token_pattern=TOKEN, ngram_range=(2, 3), min_df=2),
        ),
        (
            {"value": "binary", "tokens": "whitespace", "lower": False},
            CountVectorizer(token_pattern=r"\S+", binary=True, lowercase=False),
        ),
        ({"value": "tfidf"}, TfidfVectorizer(token_pattern=TOKEN, norm=None)),
        (
            {
                "n": [1, 2],
                "value": "tfidf",
                "sublinear": True,
                "normalize": True,
                "stop_words": ["the"],
            },
            TfidfVectorizer(
                token_pattern=TOKEN, ngram_range=(1, 2), sublinear_tf=True, stop_words=["the"]
            ),
        ),
    ],
)
def test_words_agree_with_scikit_learn(texts, keys, peer):
    ours = Fit("words", texts, train=80, **keys)
    assert ours.names == [f"text:{name}" for name in peer.fit(texts[:80]).get_feature_names_out()]
    assert ours.matrix == pytest.approx(peer.transform(texts).toarray(), abs=1e-12)


@pytest.mark.parametrize("within", [True, False])
def test_characters_agree_with_scikit_learn(texts, within):
    ours = Fit("characters", texts, train=80, n=[2, 3], within_words=within, value="tfidf")
    peer = TfidfVectorizer(analyzer="char_wb" if within else "char", ngram_range=(2, 3), norm=None)
    texts = texts if within else [text.replace(" ", "") for text in texts]
    theirs = peer.fit(texts[:80]).transform(texts).toarray()
    columns = [
        peer.vocabulary_[n.removeprefix("text chars:").replace("·", " ")] for n in ours.names
    ]
    assert len(columns) == theirs.shape[1]
    assert ours.matrix == pytest.approx(theirs[:, columns])


def test_bayes_scaling_is_the_log_ratio_of_naive_bayes(texts):
    labels = np.arange(len(texts)) % 2
    plain = Fit("words", texts, value="binary").matrix
    negative, positive = MultinomialNB().fit(plain, labels).feature_log_prob_
    scaled = Fit("words", texts, labels=labels, value="binary", bayes=True, weight=2.0).matrix
    assert scaled == pytest.approx(2 * plain * (positive - negative))


@pytest.mark.parametrize(
    ("text", "keys", "tokens"),
    [
        ("I don't give it a 1 !", {}, "i | don't | give | it | a | 1 | !"),
        ("None null NA", {"lower": False}, "None | null | NA"),
        ("Don’t “go”", {}, 'don\'t | " | go | "'),
        ("हिन्दी, cafe\u0301 很好ok 👍🏽", {}, "हिन्दी | , | café | 很 | 好 | ok | 👍🏽"),
        (
            "(@bo) 3.50 mp3 http://a.example/b",
            {"masks": ["url", "number", "name"]},
            "( | <name> | ) | <number> | mp3 | <url>",
        ),
        (
            "The cats aren’t running, dogs",
            {"stem": True, "stop_words": True, "negation": True},
            "cat | aren't | NOT_run | , | dog",
        ),
        ("Katzen", {"stem": "german"}, "katz"),
    ],
)
def test_tokens(text, keys, tokens):
    assert Fit("words", [text], **keys).stages(0)["tokens"] == tokens


def test_only_bigrams_or_negation_can_fit_not_good():
    def fits(**keys):
        matrix = Fit("words", ["good", "bad", "not good", "not bad"], **keys).matrix
        return np.linalg.matrix_rank(np.c_[matrix, np.ones(4)]) == 4

    assert (fits(), fits(n=[1, 2]), fits(negation=True)) == (False, True, True)


def test_negation_ends_with_its_row():
    fit = Fit("words", ["it is not", "", "good fun"], negation=True)
    assert fit.row(2) == {"text:good": 1, "text:fun": 1}


def test_max_features_keeps_the_commonest():
    assert Fit("words", ["z a", "z b b b", "z c", "c"], max_features=2).names == [
        "text:c",
        "text:z",
    ]


def test_a_word_from_test_rows_shows_as_unseen():
    fit = Fit("words", ["dull film", " Dull  film, superb"], train=1, n=[1, 2])
    assert fit.spans(1) == [
        ("Dull", "text:dull"),
        ("film", "text:film"),
        (",", None),
        ("superb", None),
        ("Dull  film", "text:dull film"),
    ]


EVERY_PATTERN = {"prune": False, "partial": 0.1}


def pattern_value(parts, shape):
    if any(shape[at : at + len(parts)] == parts for at in range(len(shape))):
        return 1
    longest = [0] * (len(parts) + 1)
    for symbol in shape:
        before = longest.copy()
        for at, part in enumerate(parts):
            longest[at + 1] = max(before[at] + (part == symbol), before[at + 1], longest[at])
    return 0.1 * longest[-1] / len(parts)


def test_patterns_agree_with_brute_force(texts):
    texts += ["the the a a so plot b cast c x y z"] * 20
    fit = Fit("patterns", texts, frequent=3, min_count=2, max_features=90, **EVERY_PATTERN)
    frequent = fit.fitted.state["frequent"]
    shapes = [
        [
            t if t in frequent or not re.search(r"\w", t) else "CW"
            for t in re.findall(TOKEN, text.lower())
        ]
        for text in texts
    ]
    found = [name.removeprefix("text pattern:").split() for name in fit.names]
    expected = np.array([[pattern_value(parts, shape) for parts in found] for shape in shapes])
    assert len(found) == 90 and frequent == ["a", "so", "the"]
    assert fit.matrix == pytest.approx(expected)
    assert ((expected == 1).sum(axis=0) >= 2).all()
    assert all(1 <= p.count("CW") <= 6 and 2 <= len(p) - p.count("CW") <= 6 for p in found)


def test_pruning_leaves_one_name_for_each_shape():
    texts = [f"nothing says {thing} like a {thing}s" for thing in ("tea", "rain", "mud")]
    texts += ["it says wet like this", "he says no like that"]
    fit = Fit("patterns", texts, frequent=4, min_count=2)
    # The shorter one stays only because it is in rows of its own.
    assert fit.names == ["text pattern:nothing says CW like a", "text pattern:says CW like"]
    assert fit.matrix.tolist() == [[1, 1]] * 3 + [[0, 1]] * 2


def test_trees_died_for_this_book():
    texts = ["Trees died for this book?", "for this", "for me, this one", "a cat for"]
    fit = Fit("patterns", texts, train=2, frequent=2, min_count=1, **EVERY_PATTERN)
    assert fit.stages(0)["pattern"] == "CW CW for this CW ?"
    assert ("for this book", "text pattern:for this CW") in fit.spans(0)
    values = fit.matrix[:, fit.names.index("text pattern:for this CW")]
    assert values == pytest.approx([1, 0.1 * 2 / 3, 0.1, 0.1 / 3])


def test_numbers_are_scaled_and_filled_from_training_rows():
    fit = Fit("number", {"x": [0, 2, "NA", 1000]}, train=3, columns=["x"], scale="standard")
    assert fit.names == ["x", "x is missing"]
    assert fit.matrix.tolist() == [[-1, 0], [1, 0], [0, 1], [999, 0]]
    assert Fit("number", {"x": [0, 2, None]}, train=2, columns=["x"]).row(2) == {"x": 1}


def test_constant_and_huge_numbers_can_be_standardised():
    fit = Fit(
        "number", {"x": [0.1] * 2, "y": [1e300, -1e300]}, columns=["x", "y"], scale="standard"
    )
    assert fit.matrix.tolist() == [[0, 1], [0, -1]]


def test_functions_of_numbers():
    data = {"x1": [3], "x2": [-2], "a-b": [5]}
    terms = {"x1^2": 9, "x1*x2": -6, "x1^2+x2^2": 13, "-x1 - 0.5 * x2 ^ 3": 1, "a-b*x1": 15}
    assert Fit("product", data, terms=list(terms), columns=["a-b"]).row(0) == terms
    assert Fit("product", data, columns=["x1", "x2"]).row(0) == {"x1^2": 9, "x1*x2": -6, "x2^2": 4}
    assert Fit("log", data, columns=["x2"]).row(0) == pytest.approx({"log(1+x2)": -np.log(3)})
    assert Fit("sine", data, columns=["x1"]).row(0) == {"sin(x1)": np.sin(3)}


def test_buckets():
    data = {
        "a": ["2024-01-01 10:00"] * 3,
        "b": ["2024-01-01 10:00", "2024-01-01 10:01", "2024-01-01 11:00"],
    }
    fit = Fit("gap", data, first="a", second="b", edges=["1m", "1h"])
    assert fit.names == ["gap<1m", "1m<=gap<1h", "gap>=1h"]
    assert np.array_equal(fit.matrix, np.eye(3))
    assert Fit("gap", data, first="a", second="b").row(2) == {"gap": 3600}
    spaced = Fit("buckets", {"x": [1, 1000, None]}, column="x", count=3)
    assert spaced.names == ["x<10", "10<=x<100", "x>=100", "x is missing"]
    assert spaced.row(2) == {"x is missing": 1}


def test_dates_agree_with_the_standard_library():
    seconds = np.random.default_rng(0).uniform(-2e9, 4e9, 50)
    fit = Fit("date", {"t": seconds}, column="t")
    for at, second in enumerate(seconds):
        time = datetime.fromtimestamp(second, UTC)
        expected = {f"t month={time:%b}": 1, f"t weekday={time:%a}": 1, f"t hour={time:%H}": 1}
        expected["t trend"] = (second - seconds.mean()) / seconds.std()
        assert fit.row(at) == pytest.approx(expected)


def test_categories_are_dense_until_there_are_many():
    fit = Fit("category", {"c": ["b ", "", "b", "new"]}, train=3, columns=["c"])
    assert [fit.row(at) for at in range(4)] == [{"c=b": 1}, {"c is missing": 1}, {"c=b": 1}, {}]
    assert isinstance(fit.template.transform(fit.table, fit.fitted, fit.resources), np.ndarray)
    many = Fit("category", {"c": range(100), "d": "x" * 100}, columns=["d", "c"])
    assert many.template.transform(many.table, many.fitted, many.resources).nnz == 200
    assert many.row(7) == {"c=7": 1, "d=x": 1}


def test_pixels_follow_the_numbers_of_their_columns():
    data = {f"Block {n}": [n] for n in range(12, 0, -1)} | {"Class": [0], "writer 1": [9]}
    fit = Fit("pixels", data, shape=[3, 4], divide=2.0)
    assert fit.matrix[0].tolist() == [n / 2 for n in range(1, 13)]
    assert (fit.row(0)["pixel 2,1"], fit.template.image_shape()) == (2.5, (3, 4))


def test_strings():
    fit = Fit("strings", ["abc@Example.COM"], longer_than=[10, 15], last=[3], contains=["@", " "])
    assert fit.row(0) == {"text length>10": 1, 'text ends "com"': 1, 'text contains "@"': 1}
    assert fit.spans(0) == [("COM", 'text ends "com"'), ("@", 'text contains "@"')]


def test_lexicon_flips_negated_words():
    fit = Fit("lexicon", ["Good, not bad, awful"])
    assert fit.matrix[0] == pytest.approx([2, 1, 1.9 + 2.5 - 2.0])  # VADER's ratings


def test_surface():
    text = "RT @bo: “Wow”!! I LOVE #it... please, why? http://a.example/1"
    fit = Fit("surface", [text], measures="all", scale="none")
    assert {name.removeprefix("text "): value for name, value in fit.row(0).items()} == {
        "characters": len(text), "words": 9, "exclamations": 2, "questions": 1, "quotes": 2,
        "capitalised": 4, "capitals": 2, "ellipses": 1, "colons": 1, "mentions": 1, "hashtags": 1,
        "urls": 1, "is retweet": 1, "says please": 1,
    }  # fmt: skip


def test_two_messages():
    data = {
        "a": ["Red red fox!", ""],
        "b": ["red hen, Al!", "also"],
        "p": ["Al", "al"],
        "q": ["al ", ""],
    }
    overlap = Fit("overlap", data, first="a", second="b")
    expected = {"shared count": 1, "shared cosine": 2 / 15**0.5, "shared:red": 1}
    assert (overlap.row(0), overlap.row(1)) == (pytest.approx(expected), {})
    assert ("Red", "shared:red") in overlap.spans(0)
    assert Fit("same", data, first="p", second="q").matrix.tolist() == [[1], [0]]
    assert Fit("mentions", data, column="b", who="p").matrix.tolist() == [[1], [0]]


def test_swapping_a_pair_negates_its_row_exactly(texts):
    inner = [
        {"kind": "words", "column": "text", "value": "tfidf", "normalize": True, "bayes": True},
        {"kind": "surface", "column": "text"},
    ]
    data = {"a": texts[:60], "b": texts[60:]}
    fit = Fit("difference", data, labels=np.arange(60) % 2, first="a", second="b", templates=inner)
    swapped = Table({"a": data["b"], "b": data["a"]})
    assert np.array_equal(
        fit.template.transform(swapped, fit.fitted, fit.resources).toarray(), -fit.matrix
    )
    assert fit.matrix.any(axis=0).sum() > 20


def test_a_difference_shares_one_vocabulary():
    inner = [{"kind": "words", "column": "text"}]
    fit = Fit("difference", {"a": ["x y"], "b": ["y z"]}, first="a", second="b", templates=inner)
    assert fit.row(0) == {"text:x": 1, "text:z": -1}


def test_custom_functions():
    functions = {"f": lambda row: {f"is {row['x']}": True, "twice": 2 * row["x"]}}
    fit = Fit("custom", {"x": [1, 4]}, train=1, function="f", functions=functions)
    assert (fit.row(0), fit.row(1)) == ({"is 1": 1, "twice": 2}, {"twice": 8})
    many = Fit("custom", {"x": range(99)}, function="f", functions=functions)
    assert many.row(70) == {"is 70": 1, "twice": 140}


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda row: row["y"], "KeyError"),
        (lambda row: 3, "a dict"),
        (lambda row: {"a": np.nan}, "finite"),
    ],
)
def test_a_faulty_function_is_reported_with_its_row(function, message):
    with pytest.raises(UserError, match=f"row 1: the function 'f' .*{message}"):
        Fit("custom", {"x": [1]}, function="f", functions={"f": function})


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"kind": "number", "columns": ["x", "x"]}, "twice"),
        ({"kind": "product"}, "Give `terms`"),
        *[
            ({"kind": "product", "terms": [t]}, "Cannot read")
            for t in ("", "x**2", "x^-1", "f(x)", "x^99", "x+")
        ],
        ({"kind": "product", "columns": list("abcdefghijklmnop"), "degree": 20}, "over the limit"),
        ({"kind": "words", "column": "t", "n": [10**9]}, "<= 12"),
        ({"kind": "words", "column": "t", "stem": "elvish"}, "no stemmer"),
        ({"kind": "buckets", "column": "x", "edges": [2, 1]}, "larger"),
        ({"kind": "buckets", "column": "x", "edges": ["soon"]}, "duration"),
        ({"kind": "strings", "column": "x"}, "at least one"),
        ({"kind": "pixels", "shape": [2, 2], "columns": ["a"]}, "4 pixels"),
        (
            {
                "kind": "difference",
                "first": "a",
                "second": "b",
                "templates": [{"kind": "words", "column": "a"}],
            },
            "'text'",
        ),
    ],
)
def test_bad_settings_are_refused(keys, message):
    with pytest.raises(msgspec.ValidationError, match=message):
        msgspec.convert(keys, AnyTemplate)


def test_bad_data_is_refused(monkeypatch):
    with pytest.raises(UserError, match=r"row 2: 'x\^2' is infinite"):
        Fit("product", {"x": [1, 1e200]}, terms=["x^2"])
    with pytest.raises(UserError, match="no sets of 64 numbered columns"):
        Fit("pixels", {"x1": [1]}, shape=[8, 8])
    with pytest.raises(UserError, match="needs a task with classes"):
        Fit("words", ["a"], bayes=True)
    monkeypatch.setattr(limits, "CELLS", 5)
    with pytest.raises(UserError, match="over the limit"):
        Fit("words", ["a b c d e f"])


def test_a_category_is_one_value_whatever_its_case_and_spaces():

    cities = ["New York", "new\u00a0york", "New York ", "Oslo", "OSLO", "Oslo"]
    rows = [{"city": city, "label": n // 3} for n, city in enumerate(cities)]
    run = load(rows, "label", settings={"features": [{"kind": "category", "columns": ["city"]}]})
    assert run.debugger.dataset.pipeline.names == ["city=New York", "city=Oslo"]
    assert run.train().predict([{"city": "NEW YORK"}, {"city": " oslo"}]).labels == [0, 1]
