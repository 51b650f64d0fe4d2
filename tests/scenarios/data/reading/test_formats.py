"""One table gives one model, in whichever format it is saved; and each format's own traps."""

import bz2
import gzip
import io
import json
import lzma
import subprocess
import zipfile
from datetime import timedelta
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from setups import PROGRAM, stepgrad, texts, write_rows
from sklearn.datasets import dump_svmlight_file
from stepgrad.scenarios import UserError, load, load_model
from stepgrad.scenarios.data.reading.files import read_table

SAMPLES = Path(__file__).parents[3] / "support" / "samples"
RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(60, 3)).round(2)
X[:, 2] = np.exp(2 * X[:, 2]).round(2) * (RANDOM.random(60) < 0.8)  # a long tail, with zeros
Y = (X[:, 0] + RANDOM.normal(size=60) > 0).astype(int)
FRAME = pd.DataFrame({"x1": X[:, 0], "x2": X[:, 1], "x3": X[:, 2], "label": Y})
CSV = FRAME.to_csv(index=False)


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(content, name="data"):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def written(write):
    write(out := io.BytesIO())
    return out.getvalue()


def zipped(files):
    def write(out):
        with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(name, content)

    return written(write)


def trained(source, target="label", **data):
    settings = {f"data.{key}": value for key, value in data.items()}
    return load(source, target, settings=settings | {"train.epochs": 10}).train()


def fingerprint(source, target="label", **data):
    return trained(source, target, **data).value("fingerprint")


def table_of(trainer):
    return trainer.problem.examples.raw_data.table


def notes(trainer):
    return " ".join(trainer.report()["notes"])


def as_arff(rows):
    names = "".join(f"@ATTRIBUTE 'x{n}' REAL\n" for n in (1, 2, 3))
    return f"% About, it.\n@RELATION r\n{names}@attribute label {{0, 1}}\n@DATA\n" + "\n".join(rows)


def as_r(mark):
    rows = (mark.join([f'"{n}"', *map(str, row)]) for n, row in enumerate(FRAME.values, 1))
    return "\n".join([mark.join(f'"{name}"' for name in FRAME), *rows])


LISTS = pd.DataFrame({"v": X.tolist(), "label": Y})
LABEL_FIRST = FRAME[["label", "x1", "x2", "x3"]]
BARE = {"index": False, "header": False}
FORMATS = {
    "gzip": gzip.compress(CSV.encode()),
    "bz2": bz2.compress(CSV.encode()),
    "xz": lzma.compress(CSV.encode()),
    "zip": zipped({"d/t.csv": CSV, "__MACOSX/d/._t.csv": "\0", "d/README.txt": "About"}),
    "utf-16-le": CSV.encode("utf-16-le"),
    "utf-16-be": CSV.encode("utf-16-be"),
    "json lines": FRAME.to_json(orient="records", lines=True),
    "json lines in gzip": gzip.compress(FRAME.to_json(orient="records", lines=True).encode()),
    "xlsx": written(lambda out: FRAME.to_excel(out, index=False)),
    "parquet": written(pl.DataFrame(FRAME.to_dict("list")).write_parquet),
    "parquet of float32": written(
        pl.DataFrame(FRAME.to_dict("list")).cast({"x1": pl.Float32}).write_parquet
    ),
    "parquet of lists": written(pl.DataFrame(LISTS.to_dict("list")).write_parquet),
    "json of lists": LISTS.to_json(orient="records"),
    "json of a matrix": json.dumps(LISTS.to_dict("list")),
    "csv of lists": LISTS.to_csv(index=False),
    "csv of arrays": LISTS.assign(v=list(map(str, X))).to_csv(index=False),
    "arff": as_arff(CSV.split()[1:]),
    "sparse arff": as_arff(
        "{" + ", ".join(f"{at} {value:g}" for at, value in enumerate(row) if value) + "}"
        for row in FRAME.values
    ),
    "libsvm": written(lambda out: dump_svmlight_file(X, Y, out, zero_based=False)),
    "libsvm from 0": written(lambda out: dump_svmlight_file(X, Y, out, comment="About")),
    "label and numbers": LABEL_FIRST.to_csv(sep=" ", **BARE),
    "R": as_r(" "),
    "R with tabs": as_r("\t"),
    "R with commas": as_r(","),
    "numpy": written(lambda out: np.savetxt(out, FRAME, header="About it\nx1 x2 x3 label")),
    "numpy with two separators": written(
        lambda out: np.savetxt(out, FRAME, delimiter=",", header="x1 x2 x3 label")
    ),
    "numpy with commas": written(
        lambda out: np.savetxt(out, LABEL_FIRST, "%g", ",", header="label,x1,x2,x3")
    ),
}
BY_POSITION = {
    "first": (LABEL_FIRST.to_csv(**BARE), "1"),
    "last": (FRAME.to_csv(**BARE), "last"),
    "fourth": (FRAME.to_csv(sep=";", **BARE), "4"),
    "spaces": (FRAME.to_csv(sep=" ", **BARE), "last"),
    "first with spaces": (LABEL_FIRST.to_csv(sep=" ", **BARE), "1"),
    "under comments": ("# Made up,\n# by rule\n" + FRAME.to_csv(**BARE), "last"),
    "xlsx": (written(lambda out: FRAME.to_excel(out, **BARE)), "last"),
    "json": (FRAME.to_json(orient="values"), "last"),
    "with a header": (CSV, "last"),
    "with a title": ("Results\n\n" + LABEL_FIRST.to_csv(index=False), "1"),
    "with pandas' header": (FRAME.set_axis(range(4), axis=1).to_csv(index=False), "3"),
    "arff": (FORMATS["arff"], "last"),
    "R": (FORMATS["R"], "last"),
}


@pytest.fixture(scope="module")
def expected():
    return fingerprint(FRAME.to_dict("list"), validation=0.1)


@pytest.mark.parametrize("form", FORMATS)
def test_one_table_in_each_format_gives_one_model_which_predicts_from_it(form, expected):
    trainer = trained(saved(FORMATS[form]))
    assert trainer.value("fingerprint") == expected
    trainer.save("run")
    assert load_model("run").predict("data").confidence == pytest.approx(
        trained(saved(CSV, "d.csv")).predict("d.csv").confidence
    )


@pytest.mark.parametrize("form", BY_POSITION)
def test_a_target_can_be_picked_by_its_position(form, expected):
    content, position = BY_POSITION[form]
    trainer = trained(saved(content), position)
    assert trainer.value("fingerprint") == expected
    trainer.save("run")
    assert len(load_model("run").predict("data").labels) == 60
    assert load("run").value("fingerprint") == expected


@pytest.mark.parametrize("position", ["first", "last"])
def test_new_rows_with_no_header_may_lack_the_target(position):
    trained(saved(BY_POSITION[position][0]), BY_POSITION[position][1]).save("run")
    saved(FRAME.drop(columns="label").to_csv(**BARE), "new")
    without, whole = (stepgrad("predict", "run", name).rows for name in ("new", "data"))
    assert len(without) == 60
    assert [row["confidence"] for row in without] == [row["confidence"] for row in whole]


def test_a_name_comes_before_a_position_and_the_header_can_be_named():
    people = "first,last,town\n" + "".join(f"a{n},b{n % 2},c{n}\n" for n in range(9))
    assert trained(saved(people), "last").debugger.dataset.task.classes == ["b0", "b1"]
    assert len(table_of(trained(saved(people), "2", header=0))) == 10
    assert len(table_of(trained(saved("1,2,3\n4,6,0\n5,5,1\n"), "last", header=0))) == 3
    with pytest.raises(UserError, match="no column '7'"):
        trained(saved(CSV), "7")


@pytest.mark.parametrize("make", [pl.DataFrame, pl.LazyFrame])
def test_polars_frames(make, expected):
    assert fingerprint(make(FRAME.to_dict("list"))) == expected
    gaps = make({"n": [1, None, 3], "v": [[1.0, 2], [3, 4], None], "label": [1, 0, None]})
    table = table_of(trained(gaps))
    assert (table.texts("n"), table.texts("v_2")) == (["1", "", "3"], ["2", "4", ""])


def test_lists_from_python_are_numbers_too(expected):
    trainer = trained(LISTS.assign(v=list(X)))
    assert trainer.value("fingerprint") == expected
    assert len(trainer.predict([{"v": [1, 2, 3]}]).labels) == 1
    with pytest.raises(UserError, match="has 2 numbers, but 3 are expected"):
        trainer.predict([{"v": [1, 2]}])
    trainer.save("run")
    assert load("run").value("fingerprint") == expected


def test_texts_give_one_model_as_a_table_a_folder_or_fasttext_lines():
    rows = sorted(texts(40), key=lambda row: row["y"])
    for number, row in enumerate(rows):
        Path("mail", row["y"]).mkdir(parents=True, exist_ok=True)
        Path("mail", row["y"], f"{number}.txt").write_text(row["text"] + "\n")
    Path("mail/c0/.DS_Store").write_bytes(b"\0")
    expected = fingerprint(write_rows(Path("d.csv"), rows), "y")
    assert fingerprint("mail") == expected
    for line in ("__label__{y} {text}", "{text}\t__label__{y}"):
        assert fingerprint(saved("\n".join(line.format(**row) for row in rows))) == expected
    trained("mail").save("run")
    assert stepgrad("predict", "run", "mail/c1").rows[0]["file"] == "20.txt"
    Path("mail/c0/deeper").mkdir()
    with pytest.raises(UserError, match="folders within folders"):
        load("mail", "label")


def test_standard_input_trains_a_run_that_reopens_and_predicts():
    def run(*arguments, piped):
        done = subprocess.run([*PROGRAM, *arguments], input=piped, capture_output=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    rows = gzip.compress(BY_POSITION["first"][0].encode())
    report = json.loads(run("train", "-", "--target", "1", "--save", "run", "--json", piped=rows))
    assert report["fingerprint"] == load(saved(CSV), "label").train().value("fingerprint")
    assert load("run").value("fingerprint") == report["fingerprint"]
    assert run("predict", "run", "-", piped=b"5,0,1\n-5,0,1\n").count(b"\n") == 3


def wide(rows=200, width=1_000_000):
    """Sparse rows, of which each class uses a few columns more."""
    random, y = np.random.default_rng(1), np.arange(rows) % 2
    columns = np.c_[random.integers(width, size=(rows, 5)), y * 9 + random.integers(4, size=rows)]
    indices = np.arange(rows).repeat(6).astype(np.int32), columns.ravel().astype(np.int32)
    return sparse.csr_array((random.integers(1, 4, rows * 6) * 1.0, indices), (rows, width)), y


def test_wide_data_stays_sparse_from_scipy_libsvm_and_arff():
    x, y = wide(width=3000)
    trainer = trained(x, y)
    assert trainer.debugger.dataset.inputs.sparse and trainer.report()["test"]["accuracy"] > 0.9
    dump_svmlight_file(x, y, "svm", zero_based=False)
    names = "".join(f"@attribute w{n} numeric\n" for n in range(3000))
    rows = (
        "{" + "".join(f"{at} {row[at]}," for at in np.flatnonzero(row)) + f"3000 {label}}}\n"
        for row, label in zip(x.toarray(), y, strict=True)
    )
    saved(f"@relation r\n{names}@attribute label {{0,1}}\n@data\n{''.join(rows)}", "arff")
    confidence = trainer.predict(x).confidence
    assert trainer.predict(x[:9].toarray()).confidence == pytest.approx(confidence[:9])
    for name, feature in (("svm", "x1"), ("arff", "w0")):
        other = trained(name)
        assert other.value("fingerprint") == trainer.value("fingerprint")
        assert other.predict(name).confidence == pytest.approx(confidence)
        assert other.debugger.dataset.pipeline.names[0] == feature


def test_a_run_of_a_sparse_matrix_is_small_and_reopens():
    x, y = wide()
    trainer = trained(sparse.coo_matrix(x), y)
    trainer.save("run")
    assert Path("run").stat().st_size < 1_000_000  # dense, it would be 400 MB
    assert load("run").seek(0).train().value("fingerprint") == trainer.value("fingerprint")
    assert load_model("run").predict(x).confidence == pytest.approx(trainer.predict(x).confidence)


def test_later_libsvm_files_may_have_fewer_or_more_indices():
    saved("1 1:2 9:1\n0\n", "test")
    trainer = trained(saved(FORMATS["libsvm"]), test_file="test")
    table = table_of(trainer)
    assert [table.numbers(f"x{n}")[-2:].tolist() for n in (1, 2)] == [[2, 0], [0, 0]]
    assert "does not use: 1" in notes(trainer)
    assert len(trainer.predict(saved("1:2\n2:1 3:1\n", "new")).labels) == 2


def test_a_validation_file_holds_exactly_the_validation_rows():
    for name, rows in {"a": FRAME[:40], "v": FRAME[40:47], "t": FRAME[47:]}.items():
        saved(rows.to_csv(**BARE), name)
    trainer = trained("a", "last", validation_file="v", test_file="t")
    splits = {name: rows.tolist() for name, rows in trainer.debugger.dataset.splits.items()}
    assert splits == {
        "train": [*range(40)],
        "validation": [*range(40, 47)],
        "test": [*range(47, 60)],
    }
    assert trained("a", "last", validation_file="v").report()["test"]["rows"] == 8
    with pytest.raises(UserError, match="validation"):
        trained("a", "last", validation_file="v", validation=0.2)


@pytest.mark.parametrize(
    ("name", "target", "settings", "classes"),
    [
        ("gbk.csv", "label", {}, {"好评", "差评"}),
        ("cp1251.csv", "класс", {}, {"да", "нет"}),
        ("sjis.csv", "label", {"encoding": "shift_jis"}, {"合格", "不合格"}),
    ],
)
def test_legacy_encodings(name, target, settings, classes):
    path = SAMPLES / "legacy-encodings" / name
    assert set(trained(path, target, **settings).debugger.dataset.task.classes) == classes
    assert "data.encoding" in notes(trained(path, target))


def test_later_files_are_read_in_the_encoding_of_training_or_as_unicode():
    trained(SAMPLES / "legacy-encodings/gbk.csv").save("run")
    for encoding in ("gbk", "utf-8", "utf-16"):
        assert load_model("run").read(saved("text\n好\n".encode(encoding))).texts("text") == ["好"]


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        *(("cp1252", w) for w in ("£5 £7", "naïve x", "España Perú", "Muñoz Ng", "½ ¼", "5°C 9€")),
        ("cp1250", "Łódź Kraków Gdańsk Białystok"),
        ("koi8-r", "хорошо плохо"),
        ("big5", "這個很好 非常難吃"),
        ("cp949", "좋아요 싫어요"),
        ("euc-jp", "これはとても良いです それは悪いと思います"),
    ],
)
def test_encodings_are_told_apart(encoding, words):
    labels = words.split() * 10
    text = "w,label\n" + "".join(f"{n / 7:.2f},{label}\n" for n, label in enumerate(labels))
    table = read_table(Path(saved(text.encode(encoding))), wanted=["label"])
    assert table.texts("label") == labels and labels[0] in table.notes[0]


@pytest.mark.parametrize("name", ["d.parquet", "d.csv.gz", "d.csv.zip", "d.arff"])
def test_sample_formats_give_the_result_of_their_csv(name):
    folder = SAMPLES / "formats-refused"
    assert fingerprint(folder / name, "y") == fingerprint(folder / "d.csv", "y")


@pytest.mark.parametrize(
    ("name", "target", "columns"),
    [
        ("formats-refused/mail", "label", ["label", "text"]),
        ("formats-refused/pixels.csv", "1", [f"column {n}" for n in range(1, 66)]),
        ("formats-refused/pixels.csv", "last", [f"column {n}" for n in range(1, 66)]),
        ("header-one-off/r.txt", "y", ["a", "b", "y"]),
        ("header-one-off/r.tsv", "y", ["a", "b", "y"]),
        ("header-one-off/np.txt", "y", ["a", "b", "y"]),
    ],
)
def test_samples_have_their_columns(name, target, columns):
    assert list(table_of(trained(SAMPLES / name, target)).columns) == columns


@pytest.mark.parametrize("name", ["libsvm.txt", "spaces.data", "list.jsonl"])
def test_numbers_are_not_read_as_text_unless_that_is_asked_for(name):
    path = SAMPLES / "numbers-read-as-text" / name
    trainer = load(path, "label", search=False).train()
    assert trainer.report()["test"]["accuracy"] > 0.95 and "data.raw" in notes(trainer)
    column = "vec" if name.endswith("jsonl") else "text"
    assert column in table_of(trained(path, raw=True)).columns
    words = load(path, "label", settings={"features": [{"kind": "words", "column": column}]})
    assert len(words.train().predict(path).labels) == 120


def test_a_label_may_stand_anywhere_on_a_line_but_not_beside_another():
    table = table_of(trained(SAMPLES / "multi-label/last.txt"))
    assert table.row(0) == {"label": "__label__neg", "text": "was a plot dull"}
    for name, target in (("two.txt", "label"), ("list.jsonl", "labels")):
        with pytest.raises(UserError, match="line 1: the row has several labels"):
            load(SAMPLES / "multi-label" / name, target)
    single = read_table(Path(saved("x,y\n1,['a']\n2,[]\n")), target="y")
    assert single.texts("y") == ["a", ""]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1,2 1:0.5\n3 2:1\n", "line 1: the row has several labels"),
        ('{"x":1,"label":"a"}\n' * 150 + '{"label":["a","b"]}', "line 151.*several labels"),
        ("1 1:0.5\n" * 9 + "0 1:x\n", "line 10.*not a libsvm line"),
        ("1 1:0.5 1:2\n0 2:1\n", "line 1.*each index once"),
        ('{"v":[1,2],"label":0}\n' * 20 + '{"v":[1],"label":1}', "line 21.*1 numbers, but 2"),
        (as_arff(["1,2,3,0", "1,2,0"]), "line 9: the row has 3 cells"),
        (as_arff(["{0 1, 7 1}"]), "line 8.*not a sparse row"),
        (zipped({"a.csv": CSV, "b.csv": CSV}), "2 files.*'a.csv', 'b.csv'"),
        (FORMATS["gzip"][:-20], "cannot be unpacked"),
        (FORMATS["parquet"][:-20], "not a Parquet file"),
        (b"label\n\x81\x00\x01\x02\xff" * 9, "not text.*data.encoding"),
        ("0.5 1 2\n0.7 3 4\n", "no header.*--target last"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_a_bad_file_gets_its_cause(content, message):
    with pytest.raises(UserError, match=message):
        load(saved(content), "label")


@pytest.mark.parametrize(
    "cells", [("06 12 34 56 78", "1 234 567"), ("[0, 10)", "[10, 20)"), ("[1]", "[5, 6, 7]")]
)
def test_other_runs_of_digits_stay_whole(cells):
    saved("v;label\n" + "".join(f"{cell};{n}\n" for n, cell in enumerate(cells)))
    assert read_table(Path("data"), target="label").texts("v") == list(cells)


def test_arff_quotes_comments_and_classes():
    text = r"""@relation r
@attribute "the note" string
@attribute label {10,20,50}
@data
'it\'s 5%, ok' , 10 % a comment
?,20
"?",	50
"""
    trainer = trained(saved(text))
    assert table_of(trainer).texts("the note") == ["it's 5%, ok", "", "?"]
    assert trainer.debugger.dataset.task.classes == ["10", "20", "50"]


def test_a_decimal_comma_in_each_row_is_not_taken_for_row_names():
    with pytest.raises(UserError, match=r"line 2.*3 cells"):
        load(saved("size,label\n" + "".join(f"{7 * n},5,{n % 2}\n" for n in range(30))), "label")


def test_workbooks_with_merged_cells_durations_and_hidden_sheets():
    book = openpyxl.Workbook()
    old, sheet = book.active, book.create_sheet("new")
    old.sheet_state, book.active = "hidden", 1
    for row in (["x", "label"], [1, "p"], [2, "q"]):
        old.append(row)
    sheet.append(["label", "took"])
    for n in range(6):
        sheet.append(["ab"[n // 3] if n % 3 == 0 else None, timedelta(hours=10 * n)])
    sheet.merge_cells("A2:A4")
    sheet.merge_cells("A5:A7")
    trainer = trained(saved(written(book.save)))
    assert table_of(trainer).texts("label") == list("aaabbb")
    assert table_of(trainer).numbers("took").tolist() == [36000 * n for n in range(6)]
    assert all(word in notes(trainer) for word in ("merged", "seconds", "data.sheet=Sheet"))
    assert read_table(Path("data"), wanted=["label"], raw=True).texts("label")[:2] == ["a", ""]
    assert table_of(trained("data", sheet="Sheet")).texts("label") == ["p", "q"]


@pytest.mark.parametrize(
    "content",
    [
        'text\ngood\n""\nbad\n',
        "text\ngood\n\nbad\n\n\n",
        "good\n\nbad\n",
        "text,n\ngood,1\n\n,\nbad,2\n",
        "text\tn\ngood\t1\n\t\nbad\t2\n",
        '{"text":"good"}\n{}\n{"text":"bad"}\n',
        written(lambda out: pd.DataFrame({"text": ["good", "", "bad"]}).to_excel(out, index=False)),
    ],
    ids=range(7),
)
def test_an_empty_row_to_predict_for_keeps_its_position(content):
    table = read_table(Path(saved(content)), wanted=["text"], labelled=False)
    assert table.texts("text") == ["good", "", "bad"]


def test_skipped_rows_can_be_kept():
    saved("name,n,label\na,1,x\nb,2,y\nname,n,label\nTotal,3,\n")
    table = read_table(Path("data"), wanted=["label"])
    assert len(table) == 2 and "data.keep_rows" in table.notes[-1]
    assert len(read_table(Path("data"), wanted=["label"], keep_rows=True)) == 4
