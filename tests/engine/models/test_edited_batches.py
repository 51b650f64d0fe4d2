"""Batches of edited data stay as near as they can to those of the unedited data."""

import numpy as np
import pytest
from setups import points, scenario
from stepgrad.engine.models.settings import Train
from stepgrad.engine.models.training.batches import Batches, EditedBatches


def listed(batches, epochs=3):
    return [rows.tolist() for rows in batches.between(0, epochs * batches.per_epoch)]


@pytest.mark.parametrize("shuffle", [True, False])
def test_each_batch_is_the_old_one_less_the_dropped_rows_and_with_the_added(shuffle):
    rows, train = np.arange(0, 200, 2), Train(batch=16, shuffle=shuffle)
    dropped, added = {0, 14, 120}, {300, 301}
    kept = np.array(sorted({*rows.tolist(), *added} - dropped))
    old, new = listed(Batches(rows, train)), listed(EditedBatches(kept, rows, train))
    assert [[row for row in batch if row not in added] for batch in new] == [
        [row for row in batch if row not in dropped] for batch in old
    ]


def test_with_one_row_to_a_batch_the_order_stays():
    rows, train = np.arange(30), Train(batch=1)
    new = listed(EditedBatches(np.delete(rows, 7), rows, train))
    assert new == [batch for batch in listed(Batches(rows, train)) if batch != [7]]


def test_whatever_the_edits_every_row_is_used_once_an_epoch_and_no_batch_is_empty():
    random = np.random.default_rng(0)
    for _ in range(300):
        size = int(random.integers(1, 40))
        rows = np.arange(size)
        kept = rows[random.random(size) < random.choice([0.1, 0.5, 0.95])]
        kept = np.append(kept, size + np.arange(random.choice([not len(kept), 1, 3, 50])))
        batch = [1, 2, 3, 8, 64, "all"][random.integers(6)]
        train = Train(batch=batch, shuffle=bool(random.integers(2)), seed=int(random.integers(9)))
        batches = EditedBatches(kept.astype(np.intp), rows, train)
        found, per_epoch = listed(batches), batches.per_epoch
        assert all(found)
        for start in range(0, len(found), per_epoch):
            assert sorted(np.concatenate(found[start : start + per_epoch])) == kept.tolist()
        places = batches.places(0)
        assert len(set(places.tolist())) == len(found[0])
        start, stop = sorted(random.choice(len(found) + 1, 2, replace=False))
        together, sizes = batches.span(start, stop)
        assert together.tolist() == np.concatenate(found[start:stop]).tolist()
        assert sizes.tolist() == list(map(len, found[start:stop]))


@pytest.mark.parametrize("batch", [4, "all"])
def test_a_row_keeps_its_dropout_when_another_is_dropped(batch):
    def gradients(**data):
        model = {"hidden": [12], "dropout": 0.5}
        learner = scenario(
            points(), data=data, model=model, train={"batch": batch}
        ).debugger.learner
        tracer, weights, found = learner.tracer, learner.start().weights, {}
        for step in range(2 * learner.batches.per_epoch):
            whole = tracer.trace(weights, step)
            alone = [tracer.trace(weights, step, index) for index in range(len(whole.rows))]
            each = [tracer.gradient(trace) for trace in alone]
            assert np.mean(each, axis=0) == pytest.approx(tracer.gradient(whole))
            found |= {(step, row): one for row, one in zip(whole.rows.tolist(), each, strict=True)}
        return found

    before, after = gradients(), gradients(drop=[1, 6])
    assert len(after) == 18 and all(np.array_equal(before[key], after[key]) for key in after)
