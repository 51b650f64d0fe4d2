"""A text that matters only by how it is written keeps its weight."""

import numpy as np
import pytest
from stepgrad.scenarios import load


@pytest.mark.parametrize("beside", ["a text", "a number"])
@pytest.mark.parametrize("shouts", [True, False])
def test_capitals_keep_a_text_from_being_made_faint(beside, shouts):
    random = np.random.default_rng(0)
    words = ["".join(random.choice(list("aeinorst"), 5)) for _ in range(200)]
    context, reply = ([" ".join(random.choice(words, n)) for _ in range(400)] for n in (20, 8))
    y = random.random(400) < 0.5
    reply = [
        r[:11].upper() + r[11:] if shouts and own else r for r, own in zip(reply, y, strict=True)
    ]
    other = context if beside == "a text" else random.normal(size=400)
    trainer = load({"other": other, "reply": reply, "y": y}, "y", search=False)
    weights = [t.weight for t in trainer.problem.scenario.features if list(t.reads()) == ["reply"]]
    if shouts:
        assert min(weights) > 0.25 and trainer.train().report()["test"]["accuracy"] > 0.8
    else:
        assert max(weights) <= 0.25
