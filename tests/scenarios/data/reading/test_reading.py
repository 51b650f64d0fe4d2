import csv
import io
import json
import random
from contextlib import suppress
from datetime import datetime

import openpyxl
import pytest
from stepgrad.engine import limits
from stepgrad.engine.errors import UserError
from stepgrad.scenarios.data.reading.files import read_table

HEADER = ["text", "size", "label"]
ROWS = [
    ["café, très bon; oui", "1.5", "yes"],
    ['she said "no"\nand left', "2", "no"],
    ["None", "", "yes"],
    ["a|b\tc", "-4", "no"],
]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
LISTS = {name: [row[name] for row in RECORDS] for name in HEADER}


def as_csv(rows=(HEADER, *ROWS), **dialect):
    out = io.StringIO()
    csv.writer(out, lineterminator="\n", **dialect).writerows(rows)
    return out.getvalue()


def as_xlsx(**sheets):
    book, out = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(out)
    return out.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(content, name="data.txt", wanted=("label",), **settings):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, wanted=wanted, **settings)

    return read


SAVED = {
    "csv": as_csv(),
    "semicolons": as_csv(delimiter=";"),
    "tabs": as_csv(delimiter="\t"),
    "bars": as_csv(delimiter="|"),
    "all quoted": as_csv(quoting=csv.QUOTE_ALL),
    "space after comma": as_csv(quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "crlf": as_csv().replace("\n", "\r\n"),
    "cr": as_csv().replace("\n", "\r"),
    "bom": as_csv().encode("utf-8-sig"),
    "utf-16": as_csv(delimiter="\t").encode("utf-16"),
    "cp1252": as_csv().encode("cp1252"),
    "title": "Reviews by label\nlabel\n\n" + as_csv(),
    "details": "target,label\n,,\n" + as_csv(),
    "sep line": "sep=:\n" + as_csv(delimiter=":"),
    "fence": f"```csv\n{as_csv()}```\n",
    "empty rows": as_csv([HEADER, ROWS[0], [], ["  "], *ROWS[1:], ["", "", ""]]),
    "empty last column": as_csv([[*row, ""] for row in [HEADER, *ROWS]]),
    "header spelling": as_csv([[" Text", "SIZE ", " Label "], *ROWS]),
    "joined files": as_csv([HEADER, *ROWS[:2], HEADER, *ROWS[2:]]),
    "units": as_csv([HEADER, ["", "(kg)", ""], *ROWS]),
    "totals": as_csv([HEADER, *ROWS, ["Total", "-0.5", ""]]),
    "json rows": json.dumps(RECORDS, indent=1),
    "json in a fence": f"```json\n{json.dumps(RECORDS)}\n```",
    "json lists": json.dumps(LISTS),
    "json wrapped": json.dumps({"count": 4, "rows": RECORDS}),
    "json split": json.dumps({"columns": HEADER, "index": [0, 1, 2, 3], "data": ROWS}),
    "json by column": json.dumps({name: dict(enumerate(LISTS[name])) for name in HEADER}),
    "json by row": json.dumps(dict(enumerate(RECORDS))),
    "json lines": "\n\n".join(map(json.dumps, RECORDS)),
    "xlsx": as_xlsx(notes=[["About"]], data=[["Title"], [], HEADER, *ROWS]),
}


@pytest.mark.parametrize("form", SAVED)
def test_every_saved_form_gives_the_same_table(read, form):
    table = read(SAVED[form])
    assert len(table.columns) == 3
    assert {name: table.texts(name) for name in HEADER} == LISTS


def test_rows_know_their_lines_and_skipped_lines_are_told(read):
    table = read("Title\n\n" + SAVED["totals"])
    assert table.lines.tolist() == [4, 5, 7, 8]
    assert "line 3" in table.notes[0]
    assert "Line 9" in table.notes[1]


def test_stray_quotes_in_tsv_swallow_no_rows(read):
    texts = ['"open', "middle", 'shut"', '"Up" is good']
    for count in (3, 4):
        table = read("label\ttext\n" + "".join(f"a\t{text}\n" for text in texts[:count]))
        assert table.texts("text") == texts[:count]


@pytest.mark.parametrize("columns", [(), ("label", "text")])
@pytest.mark.parametrize("labels", [("+1", "-1"), ("ham", "spam")])
@pytest.mark.parametrize("gap", [" ", "\t"])
def test_label_lines(read, columns, labels, gap):
    texts = ['a , label , "b', "wait… what", "the label text", "fine"]
    lines = "".join(f"{labels[i % 2]}{gap}{text}\n" for i, text in enumerate(texts))
    table = read(lines.encode("cp1252"), columns=columns)
    assert table.columns == {"label": list(labels * 2), "text": texts}


@pytest.mark.parametrize("gap", [",", ";", "\t", "  "])
@pytest.mark.parametrize("header", [[], [["a", "b", "label"]]])
def test_named_columns(read, gap, header):
    text = "\n".join(gap.join(row) for row in [*header, ["1", "2", "x"], ["3", "4", "y"]])
    table = read(text, columns=["a", "b", "label"])
    assert table.columns == {"a": ["1", "3"], "b": ["2", "4"], "label": ["x", "y"]}


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        ("good, fun film\ndull one\n", ()),
        ("good, fun film\ndull one\n", ("label", "text")),
        ("+1 good, fun film\n-1 dull one\n", ("label", "text")),
        ("text\ngood, fun film\ndull one\n", ()),
        ('text\n"good, fun film"\ndull one\n', ()),
    ],
)
def test_a_file_to_predict_needs_no_labels(read, content, columns):
    table = read(content, wanted=["text"], columns=columns, labelled=False, classes=["-1", "1"])
    assert table.texts("text") == ["good, fun film", "dull one"]


def test_a_shared_first_word_is_no_label(read):
    table = read("this is good\nthis is bad\n", wanted=["text"], labelled=False)
    assert table.columns == {"text": ["this is good", "this is bad"]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("a,label\n", "no rows"),
        ("a,lable\n1,x\n", "no column 'label'. Did you mean 'lable'"),
        ("review\tmood\ngood film\tup\nbad film\tdown\n", "no column 'label'.*review, mood"),
        ("1,2,x\n3,4,y\n", "no header.*3 columns.*data.columns"),
        ("a,label\n1,x\n2,y,z\n3,x\n", "line 3.*3 cells.*2 columns"),
        ("a,b,label\n1,2,x\n2,y\n3,4,x\n", "line 3.*2 cells.*3 columns"),
        ('a,label\n"1,2",x\n"2,y\n3,x\n', "line 3: a quote"),
        ("a,label,A\n1,x,2\n", "two columns named 'A'"),
        ('[{"label": 1},\n{"label": }]', "line 2.*not valid JSON"),
        ('{"label": 1}\n[2]\n', "line 2.*not an object"),
        ('{"label": 1, "label": 2}', "two columns named 'label'"),
        ('{"label": [1, 2], "x": [1]}', "'x' has 1 values"),
        ("[" * 100_000, "nested too deeply"),
        (b"PK\x03\x04broken", "cannot be unpacked"),
        (b"\x1f\x8b\x08", "cannot be unpacked"),
        (as_xlsx(one=[HEADER, *ROWS], two=[HEADER, *ROWS]), "'one', 'two'.*data.sheet"),
        (as_xlsx(far=[HEADER, *[[]] * 5000, {"XFD": 1}]), "over the limit.*stray cells"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_a_bad_file_gets_its_cause(read, content, message):
    with pytest.raises(UserError, match=message):
        read(content)


def test_settings_decide(read):
    assert read("a:label\n1,200:x\n", separator=":", decimal=",").numbers("a") == [1.2]
    book = as_xlsx(one=[HEADER, *ROWS], two=[["label", "on"], [1, datetime(1970, 1, 2)]])
    table = read(book, sheet="Two")
    assert (table.labels("label"), table.times("on")) == (["1"], [86400])


def test_limits(read, monkeypatch):
    monkeypatch.setattr(limits, "ROWS", 3)
    for form in ("csv", "json rows", "json lists", "json lines", "xlsx"):
        with pytest.raises(UserError, match="over the limit of 3"):
            read(SAVED[form])
    monkeypatch.setattr(limits, "FILE_BYTES", 10)
    with pytest.raises(UserError, match=r"bytes.*over the limit"):
        read(SAVED["csv"])


def test_damaged_files_give_only_messages(read):
    rng = random.Random(0)
    seeds = [form.encode() if isinstance(form, str) else form for form in SAVED.values()]
    seeds += [b"+1 good\n-1 bad\n", b"label,on\n1,31/01/2024 5:00 pm\n2,Feb 2024\n"]
    pieces = [bytes([byte]) for byte in b'",;\t\n\r []{}:\\0-/.e\x00\xff'] + [b"\\ud800", b"null"]
    tables = 0
    for _ in range(1500):
        data = bytearray(rng.choice(seeds))
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(data) + 1)
            data[at : at + rng.choice([0, 1, 1, 5, 500])] = rng.choice(pieces)
        with suppress(UserError):
            table = read(
                bytes(data),
                wanted=rng.choice([["label"], ["text"], []]),
                columns=rng.choice([(), (), HEADER, ["label", "text"]]),
                separator=rng.choice([None, None, None, ",", "space"]),
                labelled=rng.random() < 0.7,
            )
            tables += 1
            for name, cells in table.columns.items():
                assert len(cells) == len(table)
                "".join([name, *table.texts(name)]).encode()
                for reader in (table.numbers, table.times, table.labels):
                    with suppress(UserError):
                        reader(name)
    assert tables > 200


@pytest.mark.parametrize(
    ("folder", "name", "target", "shape"),
    [
        ("cs221-polarity", "polarity.train", "label", (3554, 2)),
        ("optdigits", "optdigits.tra", "class", (3823, 65)),
        ("sarcasm-v2", "GEN-sarc-notsarc.csv", "class", (6520, 3)),
        ("tweet-pairs", "retweet_val.json", "label", (1140, 3)),
    ],
)
def test_real_files(real_data, folder, name, target, shape):
    table = read_table(real_data(folder) / name, wanted=[target])
    assert (len(table), len(table.columns)) == shape
