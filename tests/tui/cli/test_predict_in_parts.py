"""`predict` reads a long file in parts, and must give just what it gives for the whole."""

import bz2
import csv
import gzip
import io
import json
import os
import random
import subprocess
import sys
import tracemalloc
from pathlib import Path

import polars
import pytest
import stepgrad.scenarios as api
import tomli_w
from stepgrad.scenarios import predicting
from stepgrad.scenarios.data.reading import decoding, parquet, streaming
from stepgrad.scenarios.predicting import Predictor
from stepgrad.tui.cli import run

WORDS = ["good", "bad", "fine", "awful", "so", "very", "the", "film", "-1", "=x", "(it)"]
COUNT = 1200


def rows_of(count=COUNT, extra=(), seed=0):
    rng, words = random.Random(seed), [*WORDS, *extra]
    texts = [" ".join(["a", *rng.choices(words, k=rng.randrange(1, 9))]) for _ in range(count)]
    return [[text, f"{rng.random():.3f}", "yes" if "good" in text else "no"] for text in texts]


def as_csv(rows, header=("text", "size", "label"), **options):
    out = io.StringIO()
    csv.writer(out, **options).writerows([header, *rows])
    return out.getvalue()


def as_tsv(rows):
    return "".join("\t".join(row) + "\n" for row in [["text", "size", "label"], *rows])


def as_jsonl(rows, **options):
    named = (dict(zip(("text", "size", "label", "more"), row, strict=False)) for row in rows)
    return "".join(json.dumps(row, **options) + "\n" for row in named)


def with_late(row, at=1000, rows=None):
    rows = rows or rows_of()
    return [*rows[:at], row, *rows[at:]]


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder, words = tmp_path_factory.mktemp("models"), {"kind": "words", "column": "text"}
    (folder / "train.csv").write_text(as_csv(rows_of(200, seed=1)))
    network = {"hidden": [16], "dtype": "float32"}
    for name, features, model in (
        ("text", [words | {"n": [1, 2], "value": "tfidf"}], {}),
        ("both", [words, {"kind": "number", "columns": ["size"]}], network),
    ):
        data = {"file": str(folder / "train.csv"), "target": "label"}
        scenario = {"data": data, "features": features, "model": model}
        (folder / "model.toml").write_text(tomli_w.dumps(scenario))
        trainer = api.load(folder / "model.toml")
        trainer.do("play 20")
        trainer.save(folder / f"{name}.run.json")
    return folder


@pytest.fixture
def predict(models, tmp_path, monkeypatch, capsys):
    """It gives the status, stdout and stderr. `parts` counts the tables that were read."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(predicting, "SCORED_AT_ONCE", 64)
    for name, value in (("FIRST", 1500), ("MOST_BYTES", 3000)):
        monkeypatch.setattr(streaming, name, value)
    monkeypatch.setattr(decoding, "OPENING", 1500)
    monkeypatch.setattr(parquet, "_BATCH_ROWS", 100)
    monkeypatch.setattr(parquet, "_PART_ROWS", 100)
    in_parts = Predictor.read_in_parts

    def predict(content, *options, model="both", name="new.csv", whole=False):
        def counted(self, path):
            for part in [self.read(path)] if whole else in_parts(self, path):
                predict.parts += 1
                yield part

        data = content.encode() if isinstance(content, str) else content
        if name == "-":
            monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        else:
            Path(name).write_bytes(data)
        predict.parts = 0
        monkeypatch.setattr(Predictor, "read_in_parts", counted)
        return run(
            ["predict", str(models / f"{model}.run.json"), name, *options]
        ), *capsys.readouterr()

    return predict


def as_parquet(rows):
    out = io.BytesIO()
    polars.DataFrame(rows, ["text", "size", "label"], orient="row").write_parquet(out)
    return out.getvalue()


AWKWARD = rows_of(extra=['"', ",", "\n", "\r\n", "\n\n", ";", "é", "語", "😀", "new"])
TEXTS = [row[0] for row in rows_of()]
FILES = {
    "quoted line breaks": as_csv(AWKWARD),
    "a title and semicolons": "My reviews\n\n" + as_csv(AWKWARD, delimiter=";"),
    "old line ends": as_csv(rows_of(), lineterminator="\r"),
    "no last line end": as_csv(rows_of()).rstrip(),
    "gzip": gzip.compress(as_csv(AWKWARD).encode()),
    "bz2": bz2.compress(as_jsonl(AWKWARD).encode()),
    "utf-16": as_csv(AWKWARD).encode("utf-16"),
    "a late accent": as_csv(with_late(["très bon café à côté", "1", "no"])).encode("cp1252"),
    "stray quotes": as_tsv(rows_of(extra=['"', '"so"'])).replace("\na ", "\n"),
    "one late stray quote": as_tsv(with_late(['"good" film', "1", "no"])),
    "joined files": as_csv(rows_of(700)) + as_csv(rows_of(700)) + "Total,5,\n",
    "Total as data": as_csv([*with_late(["Total", "1", "no"], 500), ["Total", "5", ""]]),
    "empty rows": as_csv(rows_of()).replace("no\r\n", "no\r\n,,\r\n\r\n"),
    "jsonl": as_jsonl(AWKWARD),
    "indented objects": as_jsonl(AWKWARD, indent=1),
    "parquet": as_parquet(AWKWARD),
}
TEXT_FILES = {
    "blank lines": "text\n" + "\n".join(t if n % 7 else "" for n, t in enumerate(TEXTS, 1)),
    "no header": "\n".join(TEXTS),
    "label lines": "".join(f"{label} {text}\n" for text, _, label in rows_of()),
    "fastText": "".join(f"__label__{label} {text}\n" for text, _, label in rows_of()),
}


@pytest.mark.parametrize("case", [*FILES, *TEXT_FILES])
def test_parts_give_the_bytes_and_the_notes_of_the_whole(predict, case):
    content = (FILES | TEXT_FILES)[case]
    options = {"model": "both" if case in FILES else "text", "name": "new.txt"}
    status, out, notes = predict(content, "--probabilities", **options, whole=True)
    assert status == 0 and out.count("\n") > COUNT
    _, streamed, streamed_notes = predict(content, "--probabilities", **options)
    assert predict.parts > 3
    assert streamed == out
    assert sorted(streamed_notes.splitlines()) == sorted(notes.splitlines())


@pytest.mark.parametrize("case", ["gzip", "parquet", "quoted line breaks", "one list"])
def test_standard_input_gives_what_the_file_does(predict, case):
    content = FILES.get(case) or "[" + ",\n".join(as_jsonl(AWKWARD).splitlines()) + "]"
    expected = predict(content, "--format", "jsonl", whole=True)[:2]
    assert predict(content, "--format", "jsonl", name="-")[:2] == expected
    assert expected[1].count("\n") == COUNT


BAD = {
    "too many cells": as_csv(with_late(["a", "1", "no", "x"], rows=AWKWARD)),
    "not a number": as_csv(with_late(["a", "big", "no"], rows=AWKWARD)),
    "an open quote": as_csv(rows_of(extra=[","])) + '"a,1,no\n' + "b,2,no\n" * 600,
    "broken JSON": as_jsonl(rows_of()) + '{"text": }\n' + as_jsonl(rows_of()),
    "cut-off JSON": as_jsonl(rows_of())[:-9],
    "cut-off gzip": FILES["gzip"][:-20],
    "in Parquet": as_parquet(with_late(["a", "big", "no"])),
}


@pytest.mark.parametrize("case", BAD)
def test_a_late_fault_is_told_as_for_the_whole_and_spares_the_old_output(predict, case):
    assert predict(as_csv(rows_of(3)), "--output", "out.csv")[0] == 0
    good = Path("out.csv").read_bytes()
    status, _, message = predict(BAD[case], whole=True)
    assert predict(BAD[case], "--output", "out.csv") == (status, "", message)
    assert status == 2 and predict.parts > 3
    assert Path("out.csv").read_bytes() == good and good.count(b"\n") == 4
    assert sorted(os.listdir()) == ["new.csv", "out.csv"]


UNSETTLED = {
    "has the column 'more'": as_jsonl(with_late(["a", "1", "no", "late"])),
    "rules for quotes": as_tsv(
        with_late(['"a" b', "1", "no"], rows=with_late(['"a"', "1", "no"], 5))
    ),
    "look like cp1251": as_csv(
        [
            *with_late(["я", "1", "no"], 300),
            *[["очень хороший фильм, но конец плохой", "1", ""]] * 50,
        ]
    ).encode("cp1251"),
    "decimal mark": as_csv(
        [
            [text, "0,5" if n == 3 else "0.5" if n == 900 else "1", ""]
            for n, text in enumerate(TEXTS)
        ]
    ),
}


@pytest.mark.parametrize("cause", UNSETTLED)
def test_a_late_row_that_changes_the_reading_is_never_passed_over(predict, cause):
    status, whole, _ = predict(UNSETTLED[cause], whole=True)
    failed, _, message = predict(UNSETTLED[cause], name="-")
    assert failed == 2 and cause in message and "--output" in message
    assert predict(UNSETTLED[cause], "--output", "out.csv")[0] == status
    assert status or Path("out.csv").read_text() == whole


@pytest.mark.parametrize("proof", [3, 1000])
def test_one_part_settles_the_order_of_dates_for_the_others(predict, models, proof):
    days = {"day": [f"2024-03-{day:02}" for day in range(1, 29)], "label": ["no", "yes"] * 14}
    api.load(days, "label", search=False).seek(5).save(models / "dated.run.json", replace=True)
    content = "day\n" + "".join(
        "25/03/2024\n" if n == proof else "02/03/2024\n" for n in range(COUNT)
    )
    status, whole, _ = predict(content, model="dated", whole=True)
    assert status == 0 == predict(content, "--output", "out.csv", model="dated")[0]
    assert Path("out.csv").read_text() == whole
    status, _, message = predict("day\n02/03/2024\n", model="dated", name="-")
    assert status == 2 and "data.dates" in message and "--output" not in message


def test_output_replaces_only_predictions(predict):
    status, _, message = predict(as_csv(rows_of(3)), "--output", "new.csv")
    assert status == 2 and "is not a file of predictions" in message


def test_memory_does_not_grow_with_the_file(predict):
    def peak(copies):
        content = as_csv(rows_of(600) * copies).encode()
        tracemalloc.start()
        assert predict(content, "--output", "out.csv", model="text")[0] == 0
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    peak(1)
    assert peak(12) < 1.3 * peak(3)


def test_rows_come_out_while_the_pipe_is_open_and_a_fault_empties_a_redirected_file(
    models, tmp_path
):
    command = [sys.executable, "-c", "from stepgrad.tui.cli import main; main()", "predict"]
    command += [str(models / "text.run.json"), "-"]
    content = as_csv(rows_of(4000) * 10).encode()
    assert len(content) > streaming.FIRST
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, **pipes) as process:
        process.stdin.write(content[: content.index(b"\n", streaming.FIRST + 10_000)])
        process.stdin.flush()
        assert process.stdout.readline() == b"text,size,label,prediction,confidence\n"
        process.kill()
    with (tmp_path / "out.csv").open("wb") as out:
        done = subprocess.run(
            command, input=content + b"a,b,c,d\n", stdout=out, stderr=subprocess.PIPE
        )
    assert b"line 40002" in done.stderr and not (tmp_path / "out.csv").read_bytes()
