"""The ranking of rows, the evidence of label noise, and the review."""

import re
from pathlib import Path

import numpy as np
import pytest
from mislabelled import CLASSES, clusters, noisy, numbers_in
from setups import WORDS, bits, dotted, scenario, stepgrad, write_rows
from stepgrad.engine.debugger.commands import execute
from stepgrad.engine.debugger.explain.rows.label_noise import label_noise, rows_to_drop
from stepgrad.engine.debugger.work import finish
from stepgrad.engine.errors import UserError
from stepgrad.scenarios import load


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def top(trainer, planted):
    """The first k suspects, and the k planted rows that are not test rows."""
    findable = planted.keys() & numbers_in(trainer, "train", "validation")
    return trainer.suspects()[: len(findable)], findable


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "tables",
    [
        {},
        {"train": {"loss": "hinge"}},
        {
            "model": {"hidden": [8], "dtype": "float32"},
            "train": {"optimizer": "adam", "rate": 0.03},
        },
        {"model": {"kind": "neighbors", "k": 15, "weighted": False}},
    ],
    ids=["linear", "hinge", "network", "neighbours"],
)
def test_planted_labels_come_first_with_the_right_one_suggested(tables, classes):
    rows, right = clusters(classes=classes, spread=0.4)
    found, planted = top(noisy(rows, **tables), right)
    assert {each.example for each in found} == planted
    assert all(each.suggested == right[each.example] for each in found)


def test_the_figures_are_those_of_the_predictions_along_the_run():
    rows, _ = clusters(40, classes=3)
    trainer = scenario(rows, train={"batch": "all", "epochs": 12})
    found, x = trainer.suspects(), np.array([[row["x1"], row["x2"]] for row in rows])
    own = []
    for step in range(1, 13):
        weights = trainer.seek(step).weights()
        odds = np.exp(x @ weights["layer1.weights"] + weights["layer1.bias"])
        own.append([odds[i, CLASSES.index(row["y"])] / odds[i].sum() for i, row in enumerate(rows)])
    own = np.array(own)[:, [each.example - 1 for each in found]]
    assert [each.score for each in found] == pytest.approx(1 - own.prod(0) ** (1 / 12))
    assert [each.confidence for each in found] == pytest.approx(own.mean(0))
    assert [each.variability for each in found] == pytest.approx(own.std(0))
    assert np.all(np.diff([each.score for each in found]) <= 0)


def test_labels_that_were_learned_by_heart_are_found_in_both_splits():
    """Each text has a word of its own, with which the model can fit any label."""
    random = np.random.default_rng(0)
    rows = [
        {"text": f"cue{n % 3}x{random.integers(6)} own{n}", "y": CLASSES[(n + (n % 11 == 0)) % 3]}
        for n in range(1, 601)
    ]
    train = {"optimizer": "adagrad", "rate": 1.0, "epochs": 30, "keep": "last"}
    trainer = scenario(rows, WORDS, data={"validation": 0.3}, train=train | {"batch": 16}).train()
    assert trainer.value("train.accuracy") == 1
    found, planted = top(trainer, dict.fromkeys(range(11, 601, 11)))
    assert len({each.example for each in found} & planted) >= 0.9 * len(planted)
    assert np.mean([each.suggested == CLASSES[each.example % 3] for each in found]) >= 0.8


def test_test_rows_are_neither_listed_nor_used():
    rows, _ = clusters()
    trainer = noisy(rows)
    found = trainer.suspects()
    assert sorted(e.example for e in found) == sorted(numbers_in(trainer, "train", "validation"))
    for number in numbers_in(trainer, "test"):
        rows[number - 1] |= {"x1": 99.0}
    assert noisy(rows).suspects() == found


def test_the_ranking_is_the_same_wherever_the_cursor_and_the_checkpoints_are():
    rows, _ = clusters()
    trainer = noisy(rows).train().seek(5)
    trainer.save("my.run.json")
    before = bits(trainer)
    assert trainer.suspects() == noisy(rows).suspects() == load("my.run.json").suspects()
    assert bits(trainer) == before


@pytest.mark.parametrize("hidden", [[], [8]])
def test_numbers_are_ranked_by_residual(hidden):
    x = np.random.default_rng(0).uniform(-1, 1, size=(200, 2))
    truth = 1 + x @ [3, -2]
    errors = {7: 9, 90: -6, 150: 3}
    rows = [
        {"x1": a, "x2": b, "y": y + errors.get(number, 0)}
        for number, ((a, b), y) in enumerate(zip(x.tolist(), truth.tolist(), strict=True), 1)
    ]
    train = {"batch": 20, "epochs": 30, "rate": 0.03}
    found = scenario(rows, model={"hidden": hidden}, train=train).suspects()
    assert [each.example for each in found[:3]] == list(errors)
    assert [each.suggested for each in found[:3]] == pytest.approx(truth[[6, 89, 149]], abs=0.7)
    residuals = [abs(each.suggested - each.label) for each in found]
    assert residuals == sorted(residuals, reverse=True)


@pytest.mark.parametrize(
    ("name", "settings", "said"),
    [
        ("expression", {}, "no examples"),
        ("three-points", {"train.rate": 1e6, "train.epochs": 500}, "diverged at step"),
        ("xor", {"train.epochs": 0}, "no updates"),
    ],
)
def test_a_run_that_can_say_nothing_is_refused(name, settings, said):
    with pytest.raises(UserError, match=said):
        load(name, settings=settings).do("suspects")


def test_links_between_messages_are_not_labels_to_rank():
    rows = [{"time": n, "speaker": "a", "text": "hi", "reply_to": n or ""} for n in range(40)]
    with pytest.raises(UserError, match="one class or one number"):
        load(rows, "reply_to", settings={"data.task": "rank"}).suspects()


def test_it_shows_progress_and_can_be_stopped_anywhere():
    rows, _ = clusters()
    shares = list(execute(noisy(rows).debugger, "suspects"))
    assert (
        len(shares) > 10 and min(np.diff(shares)) > -1e-9 and 0 <= shares[0] < 0.9 < shares[-1] <= 1
    )
    expected = noisy(rows).suspects()
    for stop in range(1, len(shares), 5):
        trainer = noisy(rows)
        work = execute(trainer.debugger, "suspects")
        for _ in range(stop):
            next(work)
        work.close()
        assert trainer.suspects() == expected


def test_with_no_pane_the_rows_are_printed():
    trainer = noisy(clusters()[0])
    printed = re.findall(r"example (\d+)  (\w+) -> (\w+)", trainer.do("suspects 3"))
    assert printed == [(str(e.example), e.label, e.suggested) for e in trainer.suspects()[:3]]


def test_the_csv_keeps_its_names_and_holds_no_formula():
    rows, right = clusters(spread=0.4)
    names = {"ash": "=1+1", "birch": "@ok"}
    rows = [{"score": r["x1"], "x2": r["x2"], "label": names[r["y"]]} for r in rows]
    ran = stepgrad("suspects", write_rows(Path("d.csv"), rows), "--target", "label")
    header = ["example", "label", "suggested", "score", "score (input)", "x2", "label (input)"]
    assert list(ran.rows[0]) == header and len(ran.rows) == 240
    for line in ran.rows[:10]:
        source = rows[int(line["example"]) - 1]
        assert line["label"] == f"'{source['label']}" and float(line["x2"]) == source["x2"]
        assert line["suggested"] == f"'{names[right[int(line['example'])]]}"


def test_the_example_in_the_manual_runs():
    page = (Path(__file__).parents[3] / "docs/suspects.md").read_text("utf-8")
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {})


# Label noise


def noise_of(trainer):
    return label_noise(trainer.train().debugger.learner, trainer.debugger.state)


def test_wrong_labels_are_measured_and_their_training_rows_offered_to_drop():
    rows, right = clusters(1500, every=10)
    trainer = noisy(rows)
    noise = noise_of(trainer)
    assert noise.share == pytest.approx(0.1, abs=0.035)
    assert {row + 1 for row in noise.wrong.tolist()} <= right.keys()
    dropped = set(finish(rows_to_drop(trainer.debugger.timeline, noise)))
    assert dropped <= numbers_in(trainer, "train")
    assert len(dropped & right.keys()) >= 0.75 * len(dropped) > 40


@pytest.mark.parametrize("spread", [0.5, 1.5, 2.5, 4, 8, 100])
def test_a_hard_task_is_not_label_noise(spread):
    assert noise_of(noisy(clusters(1500, every=0, spread=spread)[0])) is None


# The review


@pytest.fixture
def reviewer():
    trainer = noisy(clusters(classes=3)[0])
    trainer.do("suspects")
    return trainer


def decide(trainer, *verbs):
    for verb in verbs:
        trainer.do(f"review {verb}")


def edits(trainer):
    settings = trainer.debugger.run.settings()
    return dict(settings["data.relabel"] or {}), list(settings["data.drop"] or [])


def test_many_decisions_make_one_run_which_is_that_of_the_same_settings(reviewer):
    found, before = reviewer.suspects(), bits(reviewer)
    other = next(name for name in CLASSES if name not in found[3][1:3])
    decide(reviewer, "relabel", "drop", "keep", f"relabel {other}")
    assert (len(reviewer.debugger.runs), bits(reviewer)) == (1, before)
    assert reviewer.suspects() == found and reviewer.debugger.example + 1 == found[4].example
    decide(reviewer, "apply")
    relabel = {str(found[0].example): found[0].suggested, str(found[3].example): other}
    assert len(reviewer.debugger.runs) == 2 and edits(reviewer) == (relabel, [found[1].example])
    direct = noisy(clusters(classes=3)[0], data={"relabel": relabel, "drop": [found[1].example]})
    assert bits(direct.seek(reviewer.step)) == bits(reviewer)
    assert reviewer.debugger.example + 1 not in [each.example for each in found[:4]]
    with pytest.raises(UserError, match="nothing to apply"):
        decide(reviewer, "apply")


def test_a_decision_can_be_taken_back_or_changed(reviewer):
    found = reviewer.suspects()
    decide(reviewer, "drop", "drop", "drop", "undo", "undo")
    assert reviewer.debugger.example + 1 == found[1].example
    decide(reviewer, "drop")
    reviewer.do("select first")
    decide(reviewer, f"relabel {found[0].label}", "apply")  # Its own label means "keep".
    assert edits(reviewer) == ({}, [found[1].example])
    decide(reviewer, "undo")
    with pytest.raises(UserError, match="No decision is waiting"):
        decide(reviewer, "undo")


def test_decisions_last_through_saving_another_model_and_undo(reviewer):
    found = reviewer.suspects()
    decide(reviewer, "relabel", "keep", "drop")
    reviewer.save("my.run.json")
    trainer = load("my.run.json")
    trainer.do("suspects")
    assert trainer.debugger.example + 1 == found[3].example
    trainer.do("set model.hidden [4]")
    expected = {str(found[0].example): found[0].suggested}, [found[2].example]
    for _ in range(2):
        decide(trainer, "apply")
        assert edits(trainer) == expected
        trainer.do("undo")
        assert edits(trainer) == ({}, [])


def test_a_later_relabel_is_not_overwritten_by_an_old_decision(reviewer):
    first = reviewer.suspects()[0]
    other = next(name for name in CLASSES if name not in first[1:3])
    decide(reviewer, "relabel", "apply")
    reviewer.do(f"relabel {first.example} {other}")
    reviewer.do("suspects")
    decide(reviewer, "drop", "apply")
    assert edits(reviewer)[0] == {str(first.example): other}


def test_decisions_do_not_follow_to_other_data(reviewer):
    decide(reviewer, "drop")
    reviewer.do("load moons")
    with pytest.raises(UserError, match="nothing to apply"):
        decide(reviewer, "apply")


def test_a_faulty_decision_says_why_and_changes_nothing(reviewer):
    selected = reviewer.debugger.example
    for verb, said in [("relabel oak", "no class"), ("kep", "keep"), ("drop 3", "select N")]:
        with pytest.raises(UserError, match=said):
            decide(reviewer, verb)
    assert reviewer.debugger.example == selected
    reviewer.do(f"select {min(numbers_in(reviewer, 'test'))}")
    with pytest.raises(UserError, match="test row"):
        decide(reviewer, "drop")
    with pytest.raises(UserError, match="No decision"):
        decide(reviewer, "undo")


def test_a_number_has_to_be_typed():
    trainer = load("plane", settings=dotted(train={"epochs": 2}))
    trainer.do("suspects")
    first = trainer.suspects()[0]
    with pytest.raises(UserError, match="the right number"):
        decide(trainer, "relabel")
    decide(trainer, "relabel 0.125", "apply")
    assert edits(trainer)[0] == {str(first.example): 0.125}
