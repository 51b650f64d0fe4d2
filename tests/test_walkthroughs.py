"""The walk-throughs and the README's animation still do what they say, by the same keys."""

import csv
import re
import shlex
import shutil
from pathlib import Path

import pytest
from driving import trainer
from setups import stepgrad
from walkthroughs import HIGHLIGHTS, WALKS

DOCS = Path(__file__).parents[1] / "docs"


@pytest.fixture(autouse=True)
def among_the_examples(tmp_path, monkeypatch):
    shutil.copytree(DOCS / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path / "examples")


def follow(walk):
    """It fails, by timing out, at the first step whose screen never comes."""
    source, *target = walk.arguments
    with trainer(source, **({"target": target[1]} if target else {})) as ui:
        for step in walk.steps:
            ui.press(*("enter" if key == "\r" else key for key in step.keys))
            ui.until(lambda pattern=step.shows: re.search(pattern, ui.text))


@pytest.mark.parametrize("page", sorted({walk.page for walk in WALKS.values()}))
def test_a_page_can_be_followed(page):
    text = (DOCS / f"{page}.md").read_text("utf-8")
    walks = [walk for walk in WALKS.values() if walk.page == page]
    for walk in walks:
        assert shlex.join(["stepgrad", *walk.arguments]) in text
        follow(walk)
    steps = [step for walk in walks for step in walk.steps]
    for command in re.findall(r":[^\r]+", "\r".join(step.keys for step in steps)):
        assert f"`{command}`" in text
    pictures = [step.picture for step in steps if step.picture]
    assert sorted(re.findall(r"\(pictures/([\w-]+)\.svg\)", text)) == sorted(pictures)
    for block in re.findall(r"^```sh\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        for line in block.splitlines():
            ran = stepgrad(*shlex.split(line)[1:])
            assert ran.status == 0, line
    # What a page shows as CSV is what its last command prints.
    for printed in re.findall(r"^```csv\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        assert ran.out.splitlines() == printed.splitlines()


@pytest.mark.parametrize("name", HIGHLIGHTS)
def test_the_animation_can_be_recorded(name):
    follow(HIGHLIGHTS[name])


def test_the_first_38_suspects_among_the_bolts_are_wrongly_labelled():
    ran = stepgrad(
        "suspects", "bolts.csv", "--target", "result", "--set", 'data.ignore=["rework_min"]'
    )
    rows = list(csv.DictReader(ran.out.splitlines()))
    wrong = [(9.8 <= float(row["width_mm"]) <= 10.2) != (row["label"] == "pass") for row in rows]
    assert wrong.index(False) == 38
