"""How a text becomes the tokens that a language model reads, and those that it must predict."""

import numpy as np
import pytest
from languages import model_of
from stepgrad.engine.features.text.units import joined, numbered, token_bounds, visible
from stepgrad.scenarios import UserError

WHOLE = {"data__validation": 0, "data__test": 0}


def shown(trainer, rows):
    """x and y as text, with a dot for padding."""
    dataset = trainer.debugger.dataset
    names, rows = [*dataset.task.tokens, "."], np.array(rows)
    both = dataset.inputs.block(rows), dataset.inputs.targets(rows)
    return [["".join(names[token] for token in row) for row in each] for each in both]


def test_a_line_is_read_after_a_line_break_and_ends_in_one():
    trainer = model_of(["ava", "bo"], "bigram")
    assert trainer.debugger.dataset.task.tokens == ["⏎", "a", "b", "o", "v"]
    assert shown(trainer, [0, 1]) == [["⏎ava", "⏎bo."], ["ava⏎", "bo⏎."]]


def test_a_stream_predicts_each_token_once_from_the_one_before():
    trainer = model_of(["to be\nor no"], "bigram", data__lines=False, data__context=4)
    assert shown(trainer, [0, 1, 2]) == [["⏎to␣", "be⏎o", "r␣n."], ["to␣b", "e⏎or", "␣no."]]


def test_windows_of_words_cover_the_text_and_cut_no_word():
    text = "Well,  don't\n\ngo: café 李说 #1 x_y…\tend"
    trainer = model_of([text], "bigram", data__lines=False, data__context=3, data__unit="words")
    dataset = trainer.debugger.dataset
    assert "".join(dataset.table.texts("text")) == text
    read, following = dataset.inputs.pairs(np.arange(len(dataset.table)))
    tokens = [dataset.task.tokens[token] for token in following]
    assert " ".join(tokens) == "Well , don't ⏎ ⏎ go : café 李 说 #1 x_y … end"
    assert read.tolist() == [0, *following[:-1]]


@pytest.mark.parametrize("unit", ["characters", "words"])
def test_bounds_mark_the_very_tokens(unit):
    text = "It's 3.5°,\n  “so” 👩‍👩‍👧 ok"
    found, indices, _ = numbered([text], unit)
    assert [text[a:b] for a, b in token_bounds(text, unit)] == [found[i] for i in indices]


def test_words_are_joined_as_they_are_written():
    tokens = ["", "Well", ",", "go", "(", "now", ")", ".", "\n", "Yes", "!"]
    assert joined(tokens, "words") == "Well, go (now).\nYes!"


def test_no_label_is_blank_or_steers_the_terminal():
    assert list(map(visible, ["\n", " ", "\x1b", "\xa0", "é"])) == ["⏎", "␣", r"\x1b", r"\xa0", "é"]


def test_an_accent_is_one_character_however_it_was_typed():
    trainer = model_of(["zoe\u0301", "zo\xe9"], "bigram")
    assert shown(trainer, [0, 1])[1] == ["zoé⏎"] * 2
    assert trainer.generate("zoe\u0301", count=1, length=1)[0].startswith("zo")


def test_only_training_rows_give_tokens(tmp_path):
    (tmp_path / "held.txt").write_text("abz\nba\n")
    trainer = model_of(["ab", "ba"], "bigram", data__validation_file=str(tmp_path / "held.txt"))
    assert trainer.debugger.dataset.task.tokens == ["⏎", "a", "b", "<unseen>"]
    assert shown(trainer, [2])[1] == ["ab<unseen>⏎"]
    assert any("count as <unseen>" in note for note in trainer.report()["notes"])
    assert set("".join(trainer.generate(count=50))) == {"a", "b"}


@pytest.mark.parametrize(
    ("keys", "tokens"),
    [
        ({"min_count": 2}, "⏎ a b <unseen>"),
        ({"max_features": 3}, "⏎ a <unseen>"),
        ({"max_features": 5}, "⏎ A a b c"),
        ({"lower": True}, "⏎ a b c"),
    ],
)
def test_the_commonest_tokens_are_kept(keys, tokens):
    trainer = model_of(["aaab", "Abc"], "bigram", features=[{"kind": "vocabulary", **keys}])
    assert trainer.debugger.dataset.task.tokens == tokens.split()


def test_a_vocabulary_may_have_fifty_thousand_tokens_and_no_more():
    def vocabulary(count):
        text = " ".join(f"w{number}" for number in range(count))
        return model_of([text], "rnn", data__unit="words", **WHOLE).debugger.dataset.task.tokens

    assert len(vocabulary(49_999)) == 50_000
    with pytest.raises(UserError, match=r"50,001 different words is over .* max_features"):
        vocabulary(50_000)
