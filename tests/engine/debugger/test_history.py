"""The curves hide nothing, however long the run is planned to be."""

import numpy as np
import pytest
from setups import dotted, scenario, stepgrad
from stepgrad.engine.models import weight_names
from stepgrad.scenarios import load

X = [{"kind": "number", "columns": ["x"]}]
# One far row throws the weight off in every epoch, and the next rows bring it back.
ROWS = [{"x": 1 + n / 1000, "y": 1 + n / 1000} for n in range(150)]
ROWS[70] = {"x": 3, "y": 60}
TRAIN = {"rate": 0.45, "epochs": 50, "shuffle": False}


def spiky():
    return scenario(ROWS, X, data={"task": "regress"}, model={"bias": False}, train=TRAIN)


def batch_losses(count):
    weight, losses = 0.0, []
    for step in range(count):
        x, y = ROWS[step % len(ROWS)].values()
        losses.append((weight * x - y) ** 2)
        weight -= TRAIN["rate"] * 2 * (weight * x - y) * x
    return losses


@pytest.mark.parametrize("route", [[], ["goto 3001", "back 1500", "goto 6000"]])
def test_the_export_has_each_stretchs_worst_batch(route, tmp_path):
    trainer, path = spiky(), tmp_path / "my.run.json"
    for command in ["goto 4300", *route]:
        trainer.do(command)
    trainer.seek(4300).save(path)
    load(path).seek(7000).save(path)  # The stretch in which it was saved is finished later.
    rows, losses = stepgrad("export", path, "--metrics").rows, batch_losses(7000)
    steps = [int(row["step"]) for row in rows]
    for start, stop, row in zip(steps, steps[1:], rows[1:], strict=False):
        assert float(row["train.worst_batch_loss"]) == pytest.approx(max(losses[start:stop]))
    assert steps[-1] == 7000 and max(losses) > 100 * float(rows[-1]["train.loss"])


def test_an_edit_keeps_the_worst_batch_of_its_past_and_not_of_the_old_future():
    trainer = spiky().seek(6000).seek(4560)
    trainer.do("set train.rate 0")
    worst = trainer.seek(6000).debugger.timeline.history.worst_batches
    highest = max(batch_losses(4560))
    assert max(loss for step, loss in worst.items() if step < 4560) == pytest.approx(highest)
    assert max(loss for step, loss in worst.items() if step >= 4560) < highest / 2


def test_history_thins_as_the_run_grows_and_not_by_its_planned_length():
    def moons(epochs):
        settings = dotted(data={"size": 40, "noise": 0.9}, train={"batch": 14, "epochs": epochs})
        return load("moons", settings=settings).seek(2000)

    short, endless = moons(1000), moons(1_000_000)
    assert endless.debugger.timeline.history.records == short.debugger.timeline.history.records
    assert endless.value("epoch") == 1000 and endless.value("best") == short.value("best")


def test_a_very_long_run_has_few_records():
    history, steps = load("moons").debugger.timeline.history, [0]
    while steps[-1] < 10**9:
        steps.append(history.next_due(steps[-1]))
    gaps = np.diff(steps)[-100:] / steps[-100:]
    assert len(steps) < 5000 and gaps.max() < 0.01


def test_a_new_edit_does_not_work_through_the_old_ones_again(monkeypatch):
    trainer, looked_up, original = load("xor"), [], weight_names.typed_weight
    monkeypatch.setattr(
        weight_names, "typed_weight", lambda *given: looked_up.append(1) or original(*given)
    )
    for number in range(100):
        trainer.do(f"set x1->h1 {number / 100}")
        trainer.do("next")
    assert len(trainer.debugger.timeline.edits) == len(looked_up) == 100
