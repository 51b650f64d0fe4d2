"""Guessed scenarios against tuned scikit-learn linear pipelines, on the same rows.

    python tests/benchmarks/own_data.py public    the sets in STEPGRAD_DATA
    python tests/benchmarks/own_data.py unseen    tables from other Python packages
    python tests/benchmarks/own_data.py pairs     two texts in a row, from STEPGRAD_DATA/pairs

`unseen` reads files shipped in scikit-learn, statsmodels and vega_datasets. stepgrad is given only
the target. The peer is told which columns are IDs, text or dates, and it chooses its penalty and
its text features on the validation rows. For `pairs` it has each text's TF-IDF and their cosine.

The folder `pairs` holds these files, under their own names, from these GitHub repositories:

    PhilipMay/stsb-multi-mt             data/stsb-{en,zh}-{train,test}.csv
    a389965626/msrp-                    msr_paraphrase_{train,test}.txt
    brmson/dataset-sts                  data/sts/sick2014/SICK_train.txt
    Chriszhangmw/LCQMC                  dev.tsv of lcqmc, bq_corpus and oppo, as NAME-dev.tsv
    EducationalTestingService/sarcasm   the training and testing files of reddit and twitter,
                                        as NAME-training.jsonl and NAME-testing.jsonl
"""

import csv
import os
import re
import sys
import tempfile
import warnings
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, hstack
from sklearn import datasets
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from stepgrad.scenarios import load

TOKEN = r"[#@]?\w+(?:'\w+)?|[^\w\s]"
STRENGTHS = (1, 3, 0.3, 10, 0.1, 30, 0.03, 100, 0.01)  # a tie goes to the earlier


@dataclass
class Case:
    name: str
    file: Path
    target: str
    test_file: Path | None = None
    texts: tuple[str, ...] = ()
    pair: tuple[str, ...] = ()
    compared: tuple[str, ...] = ()
    dates: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()


def save(frame, folder, name):
    frame.to_csv(folder / name, index=False)
    return folder / name


def public_cases(root, folder):
    def every_fifth(name, frame, target, **roles):
        held = frame.index % 10 >= 8
        test = save(frame[held], folder, f"{name}-test.csv")
        return Case(name, save(frame[~held], folder, f"{name}.csv"), target, test, **roles)

    posts = pd.read_csv(root / "sarcasm-v2/GEN-sarc-notsarc.csv")
    yield every_fifth("sarcasm-v2", posts, "class", texts=("text",), drop=("id",))

    sides = []
    for label in ("neg", "pos"):
        lines = (root / f"rt-polarity/rt-polarity.{label}").read_text("cp1252").strip().split("\n")
        sides.append(pd.DataFrame({"text": lines, "label": label}))
    yield every_fifth("rt-polarity", pd.concat(sides), "label", texts=("text",))

    train, test = (root / f"cs221-polarity/polarity.{part}" for part in ("train", "dev"))
    yield Case("cs221-polarity", train, "label", test, texts=("text",))

    train = root / "isarcasmeval/train/train.En.csv"
    tweets = pd.read_csv(train)
    test = pd.read_csv(root / "isarcasmeval/test/task_A_En_test.csv")
    test = save(test.rename(columns={"text": "tweet"}), folder, "a.csv")
    drop = ("column 1", *tweets.columns[3:])
    yield Case("isarcasmeval A", train, "sarcastic", test, texts=("tweet",), drop=drop)

    both = tweets[["tweet", "rephrase"]].dropna().to_numpy(copy=True)
    swapped = np.random.default_rng(0).integers(2, size=len(both))
    both[swapped == 1] = both[swapped == 1, ::-1]
    pair = ("text_0", "text_1")
    train = save(pd.DataFrame(both, columns=pair).assign(sarcastic_id=swapped), folder, "c.csv")
    test = root / "isarcasmeval/test/task_C_En_test.csv"
    yield Case("isarcasmeval C", train, "sarcastic_id", test, pair=pair)

    for name, stem, pair in (
        ("tweet-pairs", "retweet", ("first_tweet", "second_tweet")),
        ("upworthy-pairs", "headline_binary", ("headline_1", "headline_2")),
    ):
        train, test = (root / name / f"{stem}_{part}.json" for part in ("train", "test"))
        yield Case(name, train, "label", test, pair=pair)

    digits = root / "optdigits"
    yield Case("optdigits", digits / "optdigits.tra", "Class", digits / "optdigits.tes")
    for target in ("species", "sex", "body_mass_g"):
        yield Case(f"penguins {target}", root / "penguins/penguins.csv", target)


def unseen_cases(folder):
    for name in ("iris", "wine", "breast_cancer", "diabetes"):
        frame = getattr(datasets, f"load_{name}")(as_frame=True).frame
        yield Case(name, save(frame, folder, f"{name}.csv"), "target")

    def shipped(package):
        if not (found := find_spec(package)):
            sys.exit(f"This needs the files of a package: pip install {package}")
        return Path(found.origin).parent

    models, vega = shipped("statsmodels") / "datasets", shipped("vega_datasets") / "_data"
    yield Case("anes96", models / "anes96/anes96.csv", "vote")
    yield Case("fair", models / "fair/fair.csv", "affairs")
    yield Case("randhie", models / "randhie/randhie.csv", "mdvis")
    yield Case("cars", vega / "cars.json", "Miles_per_Gallon", texts=("Name",), dates=("Year",))
    yield Case("seattle-weather", vega / "seattle-weather.csv", "weather", dates=("date",))
    yield Case("airports", vega / "airports.csv", "state", texts=("name",), drop=("iata",))


def pair_cases(root, folder):
    def case(name, train, test=None):
        files = [
            save(frame.set_axis(["a", "b", "y"], axis=1), folder, f"{name}-{number}.csv")
            for number, frame in enumerate([train] if test is None else [train, test])
        ]
        return Case(name, files[0], "y", *files[1:], compared=("a", "b"))

    def tabbed(name, header=None):
        return pd.read_csv(root / name, sep="\t", quoting=csv.QUOTE_NONE, header=header)

    for name in ("pair-overlap-drowned", "cjk-pairs-no-overlap"):
        yield case(
            name, pd.read_csv(Path(__file__).parents[1] / "support" / "samples" / name / "d.csv")
        )
    parts = ("train", "test")
    for name in ("stsb-en", "stsb-zh"):
        yield case(name, *(pd.read_csv(root / f"{name}-{part}.csv", header=None) for part in parts))
    yield case("mrpc", *(tabbed(f"msr_paraphrase_{part}.txt")[[3, 4, 0]] for part in parts))
    sick = tabbed("SICK_train.txt", header=0)
    yield case("sick relatedness", sick.iloc[:, [1, 2, 3]])
    yield case("sick entailment", sick.iloc[:, [1, 2, 4]])
    for name in ("lcqmc", "bq_corpus", "oppo"):
        yield case(name, tabbed(f"{name}-dev.tsv"))
    for name in ("reddit", "twitter"):
        train, test = (root / f"{name}-{part}.jsonl" for part in ("training", "testing"))
        yield Case(f"{name} sarcasm", train, "label", test, compared=("response", "context"))


def compared_features(first, second, train):
    """Each text's TF-IDF, and their cosine at two weights; of words, or of characters."""
    if first.str.contains(" ").mean() < 0.5:  # Chinese
        kinds = [{"analyzer": "char", "ngram_range": (1, n)} for n in (1, 2)]
    else:
        kinds = [{}, {"ngram_range": (1, 2)}, {"analyzer": "char_wb", "ngram_range": (2, 4)}]
    for kind in kinds:
        tfidf = TfidfVectorizer(sublinear_tf=True, **kind)
        tfidf.fit(pd.concat([first.iloc[train], second.iloc[train]]))
        a, b = tfidf.transform(first), tfidf.transform(second)
        cosine = csr_array(a.multiply(b).sum(axis=1))
        yield from (hstack([a, b, weight * cosine], format="csr") for weight in (1, 5))


def text_blocks(texts, train):
    options = {"sublinear_tf": True}
    words = TfidfVectorizer(token_pattern=TOKEN, ngram_range=(1, 2), **options)
    letters = TfidfVectorizer(
        analyzer="char_wb", ngram_range=(2, 5), min_df=2, lowercase=False, **options
    )
    return [kind.fit(texts.iloc[train]).transform(texts) for kind in (words, letters)]


def surface(text):
    words = text.split()
    counts = [len(text) / 50, len(words) / 10, *map(text.count, '@#!?:"')]
    counts += [sum(w.isupper() for w in words) / 3, sum(w.istitle() for w in words) / 5]
    flags = (r"\d", r"(?i)\b(retweet|rt)\b(?! @)", "RT @", r"(?i)\b(please|pls|plz)\b")
    return counts + [bool(re.search(flag, text)) for flag in flags]


def peer_features(case, frame, train):
    """The feature sets among which the peer chooses."""
    if case.compared:
        return compared_features(*(frame[name] for name in case.compared), train)
    if case.pair:
        texts = pd.concat([frame[name] for name in case.pair]).str.replace(
            r"https?://\S+", "URL", regex=True
        )
        blocks = text_blocks(texts, np.r_[train, train + len(frame)])
        blocks.append(csr_array(0.3 * np.array([surface(text) for text in texts])))
        blocks = [block[: len(frame)] - block[len(frame) :] for block in blocks]
        return [hstack(blocks[:count], format="csr") for count in (1, 2, 3)]

    numbers, categories = {}, {}
    for name in frame.columns.difference([*case.texts, *case.drop]):
        if name in case.dates:
            dates = pd.to_datetime(frame[name])
            numbers[name], categories[name] = dates.astype("int64"), dates.dt.month
            continue
        try:
            numbers[name] = frame[name].replace({"": "nan", "NA": "nan"}).astype(float)
        except ValueError:
            categories[name] = frame[name]
    scale = make_pipeline(SimpleImputer(add_indicator=True), StandardScaler())
    blocks = [
        csr_array(step.fit(pd.DataFrame(columns).iloc[train]).transform(pd.DataFrame(columns)))
        for step, columns in (
            (scale, numbers),
            (OneHotEncoder(handle_unknown="ignore"), categories),
        )
        if columns
    ]
    choices = [blocks] if blocks else []
    for name in case.texts:
        words, letters = text_blocks(frame[name], train)
        choices += [[*blocks, words], [*blocks, words, letters]]
    matrices = [hstack(choice, format="csr") for choice in choices]
    return [matrix.toarray() if matrix.shape[1] < 500 else matrix for matrix in matrices]


def peer_score(case, examples, metric):
    table, y = examples.raw_data.table, examples.labels
    names = [name for name in table.columns if name != table.resolve(case.target)]
    frame = pd.DataFrame({name: table.texts(name) for name in names})
    train, validation, test = (examples.splits[name] for name in ("train", "validation", "test"))
    scores = []
    for x in peer_features(case, frame, train):
        for c in STRENGTHS:
            classifier = LogisticRegression(C=c, max_iter=300, fit_intercept=not case.pair)
            if case.compared and y.max() == 1:
                classifier.set_params(solver="liblinear")  # far quicker on so many features
            model = (Ridge(1 / c) if metric == "r2" else classifier).fit(x[train], y[train])
            scores.append([model.score(x[rows], y[rows]) for rows in (validation, test)])
    return max(scores, key=lambda pair: pair[0])[1]


def compare(case):
    ours, theirs, seeds = [], [], 1
    while len(ours) < seeds:
        settings = {"data.seed": len(ours)}
        if case.test_file:
            settings["data.test_file"] = str(case.test_file)
        trainer = load(case.file, case.target, settings=settings).train()
        examples, tested = trainer.problem.examples, trainer.report()["test"]
        metric = "r2" if "r2" in tested else "accuracy"
        ours.append(tested[metric])
        theirs.append(peer_score(case, examples, metric))
        seeds = 20 if len(examples.labels) < 2000 else 3  # a small split is mostly luck
    gap = np.mean(ours) - np.mean(theirs)
    allowed = 0.03 if metric == "r2" else 0.01 if case.compared else 0.015
    verdict = "met" if gap >= -allowed else "missed"
    shown = "R² {:.3f}" if metric == "r2" else "{:.1%}"
    cells = [case.name, f"{len(examples.labels):,}", str(seeds)]
    cells += [shown.format(np.mean(ours)), shown.format(np.mean(theirs)), verdict]
    print(f"| {' | '.join(cells)} |", flush=True)


def main(which, *names):
    warnings.simplefilter("ignore")  # the peer's weakest penalties do not always converge
    root = Path(os.environ.get("STEPGRAD_DATA", "data"))
    print("| Set | Rows | Splits | stepgrad | scikit-learn | Goal |\n|---|--:|--:|--:|--:|---|")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        cases = {
            "public": public_cases(root, folder),
            "unseen": unseen_cases(folder),
            "pairs": pair_cases(root / "pairs", folder),
        }
        for case in cases[which]:
            if not names or case.name in names:
                compare(case)


if __name__ == "__main__":
    if sys.argv[1:2] not in (["public"], ["unseen"], ["pairs"]):
        sys.exit(__doc__)
    main(*sys.argv[1:])
