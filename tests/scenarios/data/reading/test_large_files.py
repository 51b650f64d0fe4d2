"""A small file that unpacks to more than the limit is refused before it fills memory."""

import bz2
import gzip
import lzma
import tracemalloc
import zipfile

import polars as pl
import pytest
from stepgrad.engine import limits
from stepgrad.engine.errors import UserError
from stepgrad.scenarios.data.reading import unpacking
from stepgrad.scenarios.data.reading.files import read_table

MB = 2**20
ROWS = b"a" * 1021 + b",1\n"


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 40 * MB)
    monkeypatch.setattr(unpacking, "_KEPT", 2 * MB)


def joined(compress):
    return lambda path: path.write_bytes(compress(ROWS * 1024) * 50)


def zipped(files):
    def write(path):
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, (piece, times) in files.items():
                archive.writestr(name, piece * times)

    return write


def parquet(cell, rows):
    return lambda path: pl.select(label=pl.repeat(cell, rows)).write_parquet(path)


BOOK = {"[Content_Types].xml": (b"", 1)}
FILES = {
    "gzip": joined(gzip.compress),
    "bz2": joined(bz2.compress),
    "xz": joined(lambda data: lzma.compress(data, preset=0)),
    "zip": zipped({"d.csv": (ROWS, 50 * 1024)}),
    "xlsx": zipped(BOOK | {"xl/worksheets/sheet1.xml": (ROWS, 50 * 1024)}),
    "xlsx of one long text": zipped(
        BOOK
        | {
            "xl/sharedStrings.xml": (b"<si><t>%s</t></si>" % (b"a" * 30_000), 1),
            "xl/worksheets/sheet1.xml": (b'<row r="9999"><c r="A1" t="s"><v>0</v></c>', 9999),
        }
    ),
    "parquet of many rows": parquet(True, limits.ROWS + 1),
    "parquet of long texts": parquet("a" * MB, 100),
}


@pytest.mark.parametrize("form", FILES)
def test_a_file_past_the_limit_is_refused_without_being_held(tmp_path, form):
    FILES[form](path := tmp_path / "data")
    assert path.stat().st_size < MB
    tracemalloc.start()
    try:
        with pytest.raises(UserError, match="over the limit"):
            read_table(path, wanted=["label"])
        assert tracemalloc.get_traced_memory()[1] < 15 * MB
    finally:
        tracemalloc.stop()


def test_a_file_that_is_measured_first_is_then_read_whole(tmp_path):
    (path := tmp_path / "data").write_bytes(gzip.compress(b"text,label\n" + ROWS * 3000))
    assert len(read_table(path, wanted=["label"])) == 3000
