"""The random key walk and the rewind test draw on every command, and on every kind of model."""

from typing import get_args

from sample_commands import EVERY_COMMAND
from sample_models import MODELS
from stepgrad.engine.data.tasks import Task
from stepgrad.engine.debugger.commands import COMMANDS
from stepgrad.engine.layers.catalog import AnyLayer, Residual
from stepgrad.engine.models.catalog import LEARNERS


def test_every_command_has_a_sample():
    # Each walk ends with `quit`.
    sampled = {line.split()[0] for line in EVERY_COMMAND} | {"quit"}
    assert sampled == set(COMMANDS), "Add it to a list in tests/support/sample_commands.py."


def kinds_in(layers):
    for layer in layers:
        yield type(layer)
        yield from kinds_in(layer.layers if isinstance(layer, Residual) else ())


def descendants(kind):
    return {found for child in kind.__subclasses__() for found in (child, *descendants(child))}


def test_every_learner_task_and_layer_has_a_sample():
    learners = [make().debugger.learner for make in MODELS.values()]
    found = {kind for learner in learners for kind in type(learner).__mro__}
    found |= {kind for learner in learners for kind in type(learner.dataset.task).__mro__}
    found |= {kind for learner in learners for kind in kinds_in(learner.model.encoder)}
    tasks = {task for task in descendants(Task) if task.__module__.startswith("stepgrad.")}
    missing = {*LEARNERS.values(), *tasks, *get_args(AnyLayer)} - found
    assert not missing, "Add a model to tests/support/sample_models.py."
