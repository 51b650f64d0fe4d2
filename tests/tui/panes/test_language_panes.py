"""The panes about tokens show true values, at any size and in any colours, and from real keys."""

import pickle
import re
from collections import Counter
from functools import cache

import numpy as np
import pytest
from driving import trainer
from languages import MODELS, model_of, words
from numpy.testing import assert_allclose
from rich.cells import cell_len
from stepgrad.engine.debugger.parsing.values import write_prompt
from stepgrad.engine.debugger.work import as_work, finish
from stepgrad.engine.errors import UserError
from stepgrad.engine.models.language.word_vectors import steady_plane
from stepgrad.engine.views import layout
from stepgrad.engine.views.catalog import PANES
from stepgrad.scenarios import load
from stepgrad.tui.screens.board import Board
from stepgrad.tui.terminal.appearance import Appearance
from stepgrad.tui.terminal.palette import palette_for

NAMES = ("samples", "probabilities", "tokens", "attention", "embeddings")
SIZES = [(14, 3), (22, 3), (38, 8), (78, 12), (118, 35)]
LOOKS = [Appearance("none"), Appearance("16", light=True), Appearance("256"), Appearance()]
SMALL = {"data.size": 600, "train.epochs": 16}
CLASSIFIER = {
    "data.size": 80,
    "train.epochs": 2,
    "model.encoder": [
        {"kind": "embedding", "size": 8},
        {"kind": "position"},
        {"kind": "transformer", "blocks": 2, "heads": 2, "expand": 1},
        {"kind": "pool", "take": "mean"},
    ],
}
AWKWARD = ["a\x1b[2Jb", "说话 [/s]", "e\u0301\tq\x7f", '"7"', "\u200b\u202eab"]


def content(run, name):
    return pickle.loads(pickle.dumps(finish(as_work(PANES[name].content(run.debugger)))))


def pane_of(run, name, look=LOOKS[0]):
    pane = Board().pane(name)
    pane.content, pane.palette, pane.focused = content(run, name), palette_for(look), True
    return pane


def text(lines):
    return ["".join(segment.text for segment in line) for line in lines]


def file_of(folder, lines):
    (path := folder / "text.txt").write_text("\n".join(lines), "utf-8")
    return path


@cache
def _reverser():
    return load("reverse", settings=SMALL | {"train.keep": "last"}).train()


@pytest.fixture
def reverser():
    run = _reverser()
    display, step = run.debugger.display, run.debugger.state.step
    yield run
    run.seek(step).debugger.display = display


def draws_everywhere(run, expected):
    assert [name for name in NAMES if name in layout.panes(run.debugger)] == expected
    before = run.debugger.state.array.copy()
    for name in expected:
        pane = pane_of(run, name)
        for turn, (width, height) in enumerate(SIZES):
            pane.palette = palette_for(LOOKS[turn % len(LOOKS)])
            body = text(pane.draw(width, height))
            assert "".join(body).strip() and all(map(str.isprintable, body)), (name, width)
            assert "".join(text([pane.heading(width)])).isprintable() and pane.keys()
            if width >= 38:
                assert max(map(cell_len, body)) <= width and len(body) <= height, (name, width)
            for key in ("end", "enter", "up", "left"):
                pane.press(key)
            pane.click(width // 2, height // 2)
    assert np.array_equal(run.debugger.state.array, before, equal_nan=True)


@pytest.mark.parametrize(
    ("kind", "unit", "lines"),
    [*((kind, "characters", True) for kind in MODELS), ("transformer", "words", False)],
)
def test_they_draw_any_text_in_any_state_and_change_nothing(kind, unit, lines, tmp_path):
    source = file_of(tmp_path, words(20) + AWKWARD * 6)
    run = model_of(source, kind, data__unit=unit, data__lines=lines, data__test=0)
    absent = {"attention"} if kind != "transformer" else set()
    expected = [n for n in NAMES if n not in absent and (n, kind) != ("embeddings", "bigram")]
    long = write_prompt("说话 " * 80)
    for commands in (["select 1"], ["next 2", f"try {long}", "temperature 0"], ['try ""']):
        for command in commands:
            run.do(command)
        draws_everywhere(run, expected)
    for command in [
        "select 1",
        "temperature 2",
        *["silence", "embeddings ["] * (kind == "transformer"),
    ]:
        run.do(command)
    run.debugger.state.weights[:] = np.inf
    with np.errstate(all="ignore"):
        draws_everywhere(run, expected)
    assert "overflowed" in text(pane_of(run, "samples").draw(78, 9))[0]


def test_a_classifier_has_attention_and_embeddings():
    run = load("word-order", settings=CLASSIFIER).train()
    for command in ("select 2", "silence 2.1", "try the zzz \x1b说 " + "plot " * 150, "token 7"):
        run.do(command)
        draws_everywhere(run, ["attention", "embeddings"])
    found = content(run, "attention")
    assert found.tokens[:2] == ["the", "zzz?"] and found.maps.shape == (4, 96, 96)
    assert found.maps[0, 0, 1:].sum() > 0, "a classifier's tokens see later ones"
    (change,) = found.changes
    assert change.whole == pytest.approx(run.value("validation.loss"))
    assert change.silenced == pytest.approx(run.value("validation.loss without head 3"))
    assert change.whole != change.silenced


def test_samples_depend_on_the_step_alone_and_are_those_of_generate(reverser):
    late = content(reverser, "samples").texts
    assert late == reverser.generate(count=len(late))
    assert reverser.do("generate").split("\n") == late[:10]
    assert sum(sample == sample[::-1] and ">" in sample for sample in late) >= len(late) - 2
    step = reverser.debugger.state.step
    assert not set(content(reverser.seek(0), "samples").texts) & set(late)
    assert content(reverser.seek(step), "samples").texts == late


def test_playing_draws_only_the_start_of_the_same_passage(tmp_path):
    run = model_of(file_of(tmp_path, words(200)), data__lines=False)
    run.debugger.show(playing=True, room=1)
    short = "\n".join(content(run, "samples").texts)
    run.debugger.show(playing=False)
    whole = "\n".join(content(run, "samples").texts)
    assert whole.startswith(short) and len(short) < len(whole) == 800


def test_a_bigram_table_stands_beside_the_counts_of_the_training_text(tmp_path):
    lines = words()
    run = model_of(file_of(tmp_path, lines), "bigram").train()
    training = (f"{lines[row]}⏎" for row in run.debugger.dataset.splits["train"])
    counts = Counter(after for line in training for after in re.findall("a(?=(.))", line))
    run.do("probabilities ka")
    found = content(run, "probabilities")
    assert {c.token: c.count for c in found.choices if c.count} == counts
    assert run.value("count k after a") == counts["k"]
    plain = np.array([choice.probability for choice in found.choices])
    assert plain[0] == pytest.approx(run.value("confidence of ka"))
    run.do("temperature 0.5")
    tempered = [choice.probability for choice in content(run, "probabilities").choices]
    assert_allclose(tempered, plain**2 / (plain**2).sum())


def test_each_token_has_the_loss_of_its_own_probability(reverser):
    line = "badge>egdab"
    printed = reverser.do(f"tokens {line}").split("\n")[2:]
    chances = [
        reverser.value(f'probability {token} after "{line[:at]}"')
        for at, token in enumerate(f"{line}⏎")
    ]
    assert_allclose([float(row.split()[-1]) for row in printed], -np.log(chances), atol=1e-9)
    pane = pane_of(reverser, "tokens")
    shown, bars = (row.strip("\n")[1:] for row in text(pane.draw(60, 12))[:2])
    assert shown == f"{line}⏎" and re.fullmatch("[▆▇█]{5} {7}", bars)
    pane.palette = palette_for(Appearance())
    tinted = [part.text for part in pane.draw(60, 12)[0] if part.style and part.style.bgcolor]
    assert tinted == list("badge")


@pytest.mark.parametrize("look", LOOKS)
def test_the_map_of_a_reversing_head_is_a_diagonal_under_the_right_labels(reverser, look):
    reverser.do("attention badge>egdab")
    labels, *rows = text(pane_of(reverser, "attention", look).draw(78, 13))
    for row, letter in zip(rows[6:11], "egdab", strict=True):
        strongest = max(re.finditer(r"\d+", row[:42]), key=lambda found: int(found[0]))
        assert labels[strongest.start() : strongest.end()].strip() == letter


def test_every_head_is_shown_where_there_is_room_and_a_click_chooses_one():
    encoder = [{"kind": "embedding"}, {"kind": "transformer", "blocks": 2, "heads": 4}]
    pane = pane_of(load("reverse", settings=SMALL | {"model.encoder": encoder}), "attention")
    lines = text(pane.draw(118, 35))
    assert re.findall(r"head (\S+)", "\n".join(lines)) == [f"{a}.{b}" for a in "12" for b in "1234"]
    row = next(at for at, line in enumerate(lines) if "head 2.3" in line)
    assert pane.click(lines[row].index("head 2.3"), row + 4) == ["head 7", "token 3"]


def test_a_silenced_head_is_one_whose_output_weights_are_zero():
    run = load("sentences", settings={"data.size": 200, "train.epochs": 3}).train()
    fingerprint, whole = run.value("fingerprint"), run.value("validation.loss")
    figures = re.findall(r"\d\.\d+", run.do("silence 2"))
    change, written = content(run, "attention").changes[0], run.do("generate")
    assert run.value("fingerprint") == fingerprint
    assert run.do("silence") == "No head is silenced."
    parameters = run.debugger.parameters
    (output,) = (layer for layer in parameters.layers if layer.name == "attention output")
    parameters.view(output.matrix, run.debugger.state.weights)[8:] = 0
    expected = [whole, run.value("validation.loss")]
    assert_allclose([change[1:], list(map(float, figures))], [expected] * 2)
    assert expected[0] != expected[1] and written == run.do("generate")


def test_a_breakpoint_stops_when_the_head_has_formed(reverser):
    share = "attention 1 to 3 of badge>egd"
    reverser.seek(0).do(f"break {share} > 0.9")
    reverser.do("continue")
    reverser.do("delete 1")
    step = reverser.debugger.state.step
    assert reverser.value(share) > 0.9 >= reverser.seek(step - 1).value(share)


def test_the_plane_turns_smoothly_while_the_principal_components_trade_places():
    random = np.random.default_rng(0)
    points = np.linalg.qr(random.normal(size=(40, 6)))[0]
    turn = np.linalg.qr(random.normal(size=(6, 6)))[0]
    clouds = [points * [3, 2, third, 0.5, 0.5, 0.5] @ turn for third in np.linspace(0.5, 4, 200)]

    def largest_move(planes):
        return np.abs(np.diff(planes, axis=0)).max()

    assert largest_move([np.linalg.svd(cloud)[2][:2] for cloud in clouds]) > 0.5
    assert largest_move([steady_plane(cloud) for cloud in clouds]) < 0.1
    assert ((clouds[0] @ steady_plane(clouds[0])) ** 2).sum() > 0.9 * (3**2 + 2**2)


def test_a_rare_word_joins_the_map_and_moves_no_other(tmp_path):
    lines = [f"w{n} w{n % 7} w{n * 3 % 400}" for n in range(400)]
    run = model_of(file_of(tmp_path, lines), data__unit="words", data__test=0).seek(5)
    before, names = content(run, "embeddings"), run.debugger.dataset.pipeline.names
    rare = next(name for name in names if name not in before.words)
    printed = [row.split() for row in run.do(f"embeddings {rare}").split("\n")[2:]]
    assert_allclose(content(run, "embeddings").points[:300], before.points, atol=1e-12)
    vectors = np.array(
        [[run.value(f"{w}->e{n}") for n in range(1, 7)] for w in (rare, printed[0][0])]
    )
    cosine = vectors[0] @ vectors[1] / np.linalg.norm(vectors, axis=1).prod()
    assert float(printed[0][3]) == pytest.approx(cosine)
    assert run.value(f"similarity {rare} to {printed[0][0]}") == pytest.approx(cosine)
    *body, nearest = text(pane_of(run, "embeddings").draw(78, 19))
    labels = " ".join(body).replace("·", " ").split()
    assert rare in labels and printed[0][0] in nearest
    assert len(set(labels)) == len(labels) > 80 and set(labels) <= set(names)


@pytest.mark.parametrize(
    ("name", "command", "said"),
    [
        ("and", "tokens", "Only a next-token model"),
        ("and", "silence", "no attention"),
        ("and", "embeddings", "no embedding"),
        ("reverse", "silence 2", "no head '2'. Give 1"),
        ("reverse", "attention xyz", "does not know the character 'x'"),
        ("reverse", "generate xyz", "does not know the character 'x'"),
        ("reverse", "embeddings z", "has no 'z'"),
        ("reverse", "print attention 1 to 9 of ab", "one from 1 to 3"),
    ],
)
def test_a_refusal_says_why_and_changes_nothing(name, command, said):
    run = load(name, settings={"data.size": 50} if name == "reverse" else {})
    before = run.debugger.display
    with pytest.raises(UserError, match=said):
        run.do(command)
    assert run.debugger.display == before


def test_typing_and_the_temperature_by_key():
    with trainer("sentences", "data.size=100", "data.unit=characters") as ui:
        assert ui.status.rows[0] == ("loss", "samples")
        assert "after ⏎?" in ui.press("t")
        for key, read in zip("the c", ("t", "th", "the", "the␣", "the␣c"), strict=True):
            assert f"after ⏎{read}?" in ui.press(key)
        screen = ui.press("%")
        assert "after ⏎the␣c?" in screen and "does not know the character '%'" in screen
        assert "after ⏎the␣?" in ui.press("backspace", "backspace", "enter")
        likeliest = ui.content("probabilities").choices[0]
        assert "temperature 0.7" in ui.press("<", "<", "<", ">")
        assert ui.content("probabilities").choices[0].probability > likeliest.probability
        assert "after ⏎th?" in ui.press(",", ",")
        assert "your input" not in ui.do("probabilities 3", "zoom")

        ui.do("generate", "temperature 1")
        ui.press("/", *"the ", "enter", "down")
        samples = ui.content("samples").texts
        assert all(sample.startswith("the ") for sample in samples)
        ui.press("y")
        assert "".join(ui.content("tokens").reading.following)[:-1] in samples[1].replace(" ", "␣")
        ui.do("next 2", "generate")
        ui.press("enter")
        assert ui.status.focus == "influence"


def test_heads_and_words_by_key():
    with trainer("sentences", "data.size=100") as ui:
        ui.do("next 6", "view attention samples", "attention the cat eats")
        whole = ui.content("samples").texts
        screen = ui.press("H", "0")
        assert "head 2 silenced" in screen and "without head 2" in screen
        assert re.search(r"val loss +\d\.\d+ → \d\.\d+ [-+]\d", screen)
        ui.press(*"H" * (len(ui.content("attention").heads) - 1), "up", "0")
        assert (ui.content("attention").position, ui.content("attention").silent) == (2, (0, 1))
        assert ui.content("samples").texts != whole
        ui.do("silence off", "tokens 1")
        assert ui.content("tokens").name == "example 1"
        assert "silenced" not in ui.do("silence", "set model.encoder.3.heads=1", "attention")

        ui.do("zoom embeddings")
        assert "nearest cat:" in ui.press("/", *"cat", "enter")
        assert "×3" in ui.press("enter")
        assert "nearest cat:" not in ui.press("down")
        assert "nearest" not in ui.press("escape")
        ui.do("embeddings", "zoom")
        assert "nearest goat:" in ui.click("goat ")
