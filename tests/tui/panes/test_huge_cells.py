"""A pane's work depends on what it can show, and never on the length of a cell or a name."""

import pytest
import rich.cells
from setups import scenario
from stepgrad.engine.debugger.work import as_work, finish
from stepgrad.engine.features.text.tokens import Tokenizer
from stepgrad.engine.views import layout
from stepgrad.engine.views.catalog import PANES
from stepgrad.tui.screens.board import Board
from stepgrad.tui.terminal.appearance import Appearance
from stepgrad.tui.terminal.palette import palette_for

HUGE = 100_000  # characters
WORD, PROSE = "漢" * HUGE, "some é words " * (HUGE // 13 + 1)
WORDS = {"kind": "words", "column": "text", "n": [1]}
SEQUENCE = {"encoder": [{"kind": "embedding", "size": 2}, {"kind": "pool"}]}
CASES = {
    "prose": ({"text": PROSE}, WORDS, {}),
    "category": ({"text": WORD}, {"kind": "category", "columns": ["text"]}, {}),
    "label": ({"y": WORD}, WORDS, {}),
    "column": ({WORD: 1}, {"kind": "number", "columns": [WORD]}, {"hidden": [2]}),
    "neighbors": ({"text": PROSE, "y": WORD}, WORDS, {"kind": "neighbors"}),
    "sequence": ({"text": PROSE}, {"kind": "tokens", "column": "text", "max_length": 9}, SEQUENCE),
}


def opened(first, template, model):
    rows = [{"text": f"w{n % 3} cue{n % 2}", "y": "pq"[n % 2]} for n in range(6)]
    trainer = scenario([rows[0] | first, *rows], [template], model=model)
    trainer.do("next 3")
    trainer.do("select 1")
    return trainer


def drawn(trainer, name):
    pane = Board().pane(name)
    pane.content = finish(as_work(PANES[name].content(trainer.debugger)))
    pane.palette, pane.focused = palette_for(Appearance()), True
    return "".join(part.text for line in [pane.heading(80), *pane.draw(80, 20)] for part in line)


@pytest.mark.parametrize("case", CASES)
def test_no_pane_splits_or_measures_all_of_a_huge_text(case, monkeypatch):
    trainer, sizes = opened(*CASES[case]), []
    located, measured = Tokenizer.located, rich.cells._cell_len
    monkeypatch.setattr(Tokenizer, "located", lambda t, x: sizes.append(len(x)) or located(t, x))
    monkeypatch.setattr(
        rich.cells, "_cell_len", lambda x, v: sizes.append(len(x)) or measured(x, v)
    )
    for name in layout.panes(trainer.debugger):
        assert drawn(trainer, name).strip()
        assert max(sizes, default=0) < HUGE / 2, name
    assert sizes


def test_the_stages_of_a_huge_text_say_that_they_are_cut():
    assert "first 20,000 characters" in drawn(opened(*CASES["prose"]), "stages")


def test_a_sequence_keeps_the_tokens_that_follow_a_huge_one():
    trainer = opened({"text": f"{'a' * HUGE} then more"}, *CASES["sequence"][1:])
    assert "more" in drawn(trainer, "words")


@pytest.mark.parametrize("case", CASES)
def test_no_pane_draws_a_control_character_of_a_cell_or_a_name(case):
    def swapped(value):
        if isinstance(value, dict):
            return {swapped(key): swapped(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(swapped, value))
        return "a\x1b[2J\u202e\ufffeb" if value in (WORD, PROSE) else value

    trainer = opened(*map(swapped, CASES[case]))
    for name in layout.panes(trainer.debugger):
        assert drawn(trainer, name).isprintable(), name
