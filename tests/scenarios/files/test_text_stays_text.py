"""Whatever a cell holds, no spreadsheet runs it, no terminal obeys it, and the SVG still parses."""

import csv
import io
import re
import sys
import unicodedata
from contextlib import redirect_stdout
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from rich.segment import Segment
from setups import scenario, write_rows
from stepgrad.scenarios.files.csv_output import write_csv
from stepgrad.tui import cli
from stepgrad.tui.drawing.lines import seg
from stepgrad.tui.drawing.svg import as_svg
from stepgrad.tui.terminal.appearance import Appearance
from stepgrad.tui.terminal.palette import Palette

DIRECTION = "\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
PIECES = [*',;|\t\r\n "=+-@(1x\0\ufeff＝', "\r\n", "F(", "-5", "sep="]
tables = st.lists(
    st.lists(st.lists(st.sampled_from(PIECES), max_size=5).map("".join), min_size=1, max_size=3),
    min_size=1,
    max_size=3,
)


class Terminal(io.StringIO):
    def isatty(self):
        return True


def written(rows):
    write_csv(rows, out := io.StringIO())
    return out.getvalue()


def formulas(text):
    """The cells that would be run, by a spreadsheet that splits at any one of the usual marks."""
    found = []
    for mark in ",;\t|":
        for row in csv.reader(io.StringIO(text, newline=""), delimiter=mark):
            found += [cell for cell in row if re.match(r"[\s\0\ufeff]*[=+\-@＝]", cell)]
    # A number, with the rest of an unsplit line after it, is harmless if it calls nothing.
    unquoted = (re.sub(r'"[^"]*("|\Z)', "", cell) for cell in found)
    return [cell for cell in unquoted if not re.fullmatch(r" *[+-],?\d[^(|]*", cell)]


@given(tables)
@example([["-5", "1+F(1);"]])
@example([["a", 'x;"=F(1)"']])
@example([["a", "x\n=F(1)"]])
@settings(max_examples=400, derandomize=True, deadline=None)
def test_no_way_of_splitting_finds_a_formula_and_only_apostrophes_are_added(rows):
    text = written(rows)
    assert not formulas(text) and not text.startswith("sep=")
    assert list(csv.reader(io.StringIO(text.replace("'", ""), newline=""))) == rows


def test_ordinary_cells_are_left_as_they_are():
    row = ["-1.5", "+3%", "-1,5", "a - b", "me@example.org", "1;-2;3", "two\nlines", -2.5, 7, None]
    assert written([row]) == '-1.5,+3%,"-1,5",a - b,me@example.org,"1;-2;3","two\nlines",-2.5,7,\n'


@pytest.fixture(
    params=["export m.run.json", "export m.run.json --predictions", "predict m.run.json new.csv"]
)
def printed(request, tmp_path, monkeypatch):
    """What a command prints, for a model whose cells, classes and column are named as given."""
    monkeypatch.chdir(tmp_path)

    def run(cells, out):
        rows = [{cells[0]: cell, "y": cells[n % 2]} for n, cell in enumerate(cells * 4)]
        write_rows(Path("new.csv"), rows)
        scenario(rows, [{"kind": "category", "columns": [cells[0]]}]).train().save("m.run.json")
        with redirect_stdout(out):
            assert cli.run(request.param.split()) == 0
        return out.getvalue()

    return run


def test_a_formula_cannot_hide_after_a_semicolon_or_a_carriage_return(printed):
    text = printed(["a;=F(1)", "b\r=F(2)", "c\t@F(3)"], io.StringIO())
    assert "f(1)" in text.lower() and not formulas(text)


def test_a_terminal_is_sent_no_control_or_direction_character(printed):
    text = printed(["a\u202eb", "c\x1b[2J\x9b\x07d", f"e{DIRECTION}f"], Terminal())
    assert "a\ufffdb" in text
    assert not [
        c for c in text if c in DIRECTION or (unicodedata.category(c) == "Cc" and c != "\n")
    ]


def test_a_file_keeps_its_direction_characters(printed):
    assert "a\u200fb" in printed(["a\u200fb", "c"], io.StringIO())


def test_every_character_gives_a_picture_that_parses():
    everything = "".join(map(chr, [*range(0x10001), sys.maxunicode]))
    picture = as_svg([[Segment("x"), seg(everything)]], Palette(Appearance()))
    assert "ABC" in "".join(ElementTree.fromstring(picture.encode()).itertext())
