"""A small scenario or setting cannot crash stepgrad, or make it slow or huge."""

import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from setups import stepgrad
from stepgrad.scenarios import load
from tomli_w import dumps

KEY = ".".join("a" * 2000)


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def unparsed(monkeypatch):
    """The parser is the slow part, so a long key must never reach it."""
    loads = tomllib.loads
    monkeypatch.setattr(
        tomllib,
        "loads",
        lambda text: pytest.fail("parsed") if text.count(".") > 1000 else loads(text),
    )


def refusal(*arguments, text=""):
    Path("s.toml").write_text(text)
    ran = stepgrad("train", *arguments)
    assert ran.status == 2
    return ran.err


@pytest.mark.parametrize(
    "line",
    [
        f"{KEY} = 1",
        f"[{KEY}]",
        f"[[{KEY}]]",
        f"x = {{ {KEY} = 1 }}",
        KEY.replace("a", ' "#" ') + "= 1",
        f"""x = [ '''"'''', {{ {KEY.replace("a", "'a'")} = 1 }} ]""",
    ],
    ids=["key", "table", "list of tables", "inline", "quoted", "after quotes"],
)
def test_a_long_key_in_a_file_is_refused_before_parsing(line, unparsed):
    said = refusal("s.toml", text=f'title = """two\nlines"""\n{line}\n')
    assert "s.toml" in said and "line 3" in said and "limit of 16" in said


@pytest.mark.parametrize(
    "arguments",
    [
        ["--set", f"{KEY}=1"],
        ["--set", f"model={{{KEY}=1}}"],
        ["--set", f"title=1\n{KEY}=1"],
        ["--do", f"set model.{KEY} 1"],
        ["--do", f"set model {{{KEY}=1}}"],
    ],
    ids=["--set key", "--set value", "second line", "set key", "set value"],
)
def test_a_long_key_that_is_typed_is_refused_before_parsing(arguments, unparsed):
    said = refusal("xor", *arguments)
    assert "limit of 16" in said and len(said) < 300


@pytest.mark.parametrize(
    ("value", "said"),
    [
        ("[" * 300 + "]" * 300, "limit of 16"),
        ("[" * 5000, "limit of 16"),
        ("0x" + "f" * 5000, "limit of 308 digits"),
    ],
    ids=["deep", "deeper", "hexadecimal"],
)
def test_other_oversized_values_are_refused(value, said):
    assert said in refusal("s.toml", text=f"[data]\nsize = {value}")
    assert said in refusal("xor", "--set", f"data.size={value}")


@given(st.lists(st.sampled_from([*"\"'\\#\n[", '"""', "'''", "a." * 20]), max_size=8).map("".join))
@settings(max_examples=100, derandomize=True, deadline=None)
def test_dots_in_strings_and_comments_are_no_key(tmp_path_factory, title):
    path = tmp_path_factory.getbasetemp() / "dots.toml"
    scenario = {
        "title": title,
        "description": "b." * 20,
        "data": {"generator": "circle", "size": 20},
    }
    path.write_text(dumps(scenario, multiline_strings=True) + "# it's " + "c." * 20)
    assert load(path).problem.written.title == title


@pytest.mark.parametrize("cell", ["[1, 2]", "{ a = 1 }", "2024-01-31", "07:30:00"])
@pytest.mark.parametrize("kind", ["number", "category", "date", "buckets", None])
@pytest.mark.parametrize("column", "xy")
def test_any_toml_value_in_a_row_is_read_or_refused_with_its_place(cell, kind, column):
    first = f"x = {cell}, y = 0" if column == "x" else f"x = 3, y = {cell}"
    rows = f"[{{ {first} }}, {{ x = 1, y = 1 }}, {{ x = 2, y = 0 }}]"
    features = f'features = [{{ kind = "{kind}", columns = ["x"] }}]' if kind else ""
    Path("s.toml").write_text(f'{features}\n[data]\ntarget = "y"\nrows = {rows}')
    ran = stepgrad("train", "s.toml")
    assert ran.status == 0 or "s.toml" in ran.err
    if (kind, column) == ("number", "x"):
        why = "is in h:mm:ss" if cell == "07:30:00" else "is not a number"
        assert "row 1" in ran.err and why in ran.err


def test_rows_that_each_name_another_column_are_refused():
    rows = ", ".join(f"{{ a{n} = 1, y = {n % 2} }}" for n in range(7000))
    features = 'features = [{ kind = "number", columns = ["a1"] }]'
    assert "limit" in refusal("s.toml", text=f'{features}\n[data]\ntarget = "y"\nrows = [{rows}]')
