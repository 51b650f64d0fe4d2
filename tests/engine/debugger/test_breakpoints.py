"""Breakpoints stop where a straight scan says that they should, in both directions."""

import pytest
from setups import dotted
from stepgrad.engine.debugger.breakpoints import conditions
from stepgrad.scenarios import UserError, load

END = 240


def noisy():
    settings = dotted(
        data={"size": 40, "noise": 0.4}, train={"batch": 1, "epochs": 10, "rate": 1.0}
    )
    return load("moons", settings=settings)


def scan(read):
    trainer = noisy()
    return [read(trainer.seek(step)) for step in range(END + 1)]


def is_wrong(trainer):
    (row,) = trainer.debugger.learner.batches.after(trainer.step)
    return trainer.value(f"margin {row + 1}") < 0


def stops(trainer, command):
    found = []
    while trainer.do(command).startswith("Breakpoint"):
        found.append(trainer.step)
    return found


def changes(values):
    return [step for step in range(1, END + 1) if values[step] != values[step - 1]]


@pytest.mark.parametrize(
    ("condition", "read"),
    [
        ("example 3 flips", lambda t: t.value("prediction 3")),
        ("bias->out passes 1.3", lambda t: t.weights()["layer2.bias"][0] >= 1.3),
    ],
)
def test_events(condition, read):
    expected, trainer = changes(scan(read)), noisy()
    trainer.do(f"break {condition}")
    assert len(expected) > 3 and stops(trainer, "continue") == expected
    assert stops(trainer, "reverse-continue") == [step for step in expected[::-1] if step < END]
    assert trainer.step == 0


def test_mistakes():
    wrong, trainer = [step for step, found in enumerate(scan(is_wrong)) if found], noisy()
    trainer.do("break mistake")
    assert stops(trainer, "continue") == [step for step in wrong if 0 < step < END]
    assert stops(trainer, "reverse-continue") == [step for step in wrong[::-1] if step < END]


def test_a_comparison_stops_where_it_comes_true_in_the_direction_of_travel():
    holds, trainer = scan(lambda t: t.report()["train"]["loss"] < 0.45), noisy()
    rises = [step for step in range(1, END) if holds[step] and not holds[step - 1]]
    falls = [step for step in range(1, END) if holds[step] and not holds[step + 1]]
    assert "at every update" in trainer.do("break train.loss < 0.45")
    assert len(rises) > 3 and [step for step in stops(trainer, "continue") if step < END] == rises
    assert stops(trainer, "reverse-continue") == sorted({*rises, *falls}, reverse=True)


def steady():
    """Its loss falls at every update, and is costly to measure beside an update."""
    return load("gaussians", settings=dotted(data={"size": 60_000}, train={"rate": 0.0005}))


@pytest.mark.parametrize("patience", [None, 0, 20_000])
def test_a_costly_condition_stops_at_the_very_update(patience, monkeypatch):
    if patience is not None:
        monkeypatch.setattr(conditions, "PATIENCE", patience)
    trainer = steady()
    level = (trainer.seek(72).value("train.loss") + trainer.seek(73).value("train.loss")) / 2
    trainer = steady()
    trainer.do(f"break train.loss < {level}")
    said = trainer.do("continue")
    assert trainer.step == 73 and ("may have been missed" in said) == (patience is not None)
    said = trainer.seek(300).do("reverse-continue")
    assert trainer.step == 73 and ("may have been missed" in said) == (patience is not None)


def test_a_brief_event_is_caught_though_it_is_costly_to_check():
    trainer = steady()
    loss = trainer.seek(13).value("train.loss")
    trainer.seek(0).do(f"break train.loss ~= {loss:.9f}")
    assert trainer.do("continue").startswith("Breakpoint") and trainer.step == 13


def test_a_search_that_is_put_down_between_samples_misses_nothing(monkeypatch):
    monkeypatch.setattr(conditions, "PATIENCE", 0)
    trainer = steady()
    level = trainer.seek(3).value("train.loss")
    trainer = steady()
    trainer.do(f"break train.loss <= {level!r}")
    work = trainer.debugger.run_to(500)
    while trainer.step <= 3:
        next(work)
    work.close()  # The UI does this whenever a key changes the view.
    assert trainer.do("continue").startswith("Breakpoint")
    assert trainer.step == 3


def test_the_nearest_of_several_breakpoints_wins():
    trainer = load("xor")
    for step in (700, 30, 450):
        trainer.do(f"break step == {step}")
    assert stops(trainer, "continue") == [30, 450, 700]
    trainer.do("delete 3")
    assert stops(trainer, "reverse-continue") == [700, 30]


def test_a_new_breakpoint_is_marked_in_the_past():
    trainer = noisy().seek(END)
    trainer.do("break example 3 flips")
    expected = changes(scan(lambda t: t.value("prediction 3")))
    assert sorted(trainer.debugger.breakpoints[0].hits) == expected


def test_a_costly_condition_says_that_it_is_checked_less_often():
    trainer = load("spiral", settings={"data.size": 20_000})
    assert "then every" in trainer.do("break train.loss < 0.1")


def test_a_breakpoint_rests_in_a_run_that_lacks_its_weight():
    trainer = load("xor")
    trainer.do("break x1->h4 passes 1")
    trainer.do("set model.hidden [2]")
    assert "does not apply" in trainer.do("break") and stops(trainer, "continue") == []


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("train.loss ~= 0.53", True),
        ("train.loss ~= 0.530", False),
        ("train.loss ~= 53.4%", True),
        ("train.loss ~= 54%", False),
        ("train.loss ~= 5e-1", True),
        ("train.loss ~= 4e-1", False),
        ("x1->h1>0.4", True),
        ("x1->h1 > x2->h2", False),
        ("train.rate == 0.10", True),
        ('model.activation == "sigmoid"', True),
        ("model.activation != sigmoid", False),
    ],
)
def test_comparisons(text, holds):
    assert (conditions.failure(load("backprop").debugger.run, text) is None) == holds


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("train.los < 1", "Did you mean 'train.loss'"),
        ("mistak", "Did you mean 'mistake'"),
        ("validation.loss < 1", "no validation rows"),
        ("example 9 flips", "from 1 to 4"),
        ("prediction 1 < 3", "one number with another"),
        ("x1->h1 passes two", "not a number"),
        ("__import__('os')", "not a condition"),
    ],
)
def test_a_faulty_condition_sets_nothing(text, said):
    trainer = load("xor")
    with pytest.raises(UserError, match=said):
        trainer.do(f"break {text}")
    assert not trainer.debugger.breakpoints
