"""Checks that a run file's custom template functions are those that it was trained with."""

import math

from ...engine.debugger.timeline.timeline import Timeline
from ...engine.errors import UserError
from ..data.data_cache import DataCache
from ..resources.function_hashes import comparable
from .matching import allow_matching
from .op_checks import require_same_ops
from .runfile import RunFile
from .saved_problem import FunctionChanged, SavedProblem, function_names


def require_same_functions(problem: SavedProblem, file: RunFile) -> None:
    """Compare the functions by their values on the training data, so that tidying one is safe."""
    require_same_ops(file.functions, problem.data_cache.resources, trains=True)
    if not function_names(problem):
        return
    learner = problem.learner  # Building it checks the saved sum.
    if problem.saved_sum is None:  # A file in format 1 has only its metrics to compare.
        memo = file.run.memo()
        now = Timeline(learner, memo.edits).history.measure(memo.state)["train"]
        for name, value in file.metrics["train"].items():
            if value is None or name == "r2":  # It adds nothing to RMSE, and may be undefined.
                continue
            if not math.isclose(value, now.get(name, value), rel_tol=1e-6):
                raise FunctionChanged.of(problem)


def check_model(file: RunFile, data_cache: DataCache) -> None:
    """Predicting must work without the training data, so compare the functions' code first."""
    problem, resources = file.problem(file.run, data_cache), data_cache.resources
    require_same_ops(file.functions, resources, trains=False)
    names = [name for name in function_names(problem) if name in resources.functions]
    for name in names:
        resources.function(name)
    pairs = [(file.functions.get(name, ""), resources.function_hashes[name]) for name in names]
    if all(saved == now for saved, now in pairs):
        return
    try:
        allow_matching(file, data_cache)
        require_same_functions(problem, file)
    except FunctionChanged:
        raise
    except UserError:  # The data is gone, or may not be read.
        if any(saved != now and comparable(saved, now) for saved, now in pairs):
            raise FunctionChanged.of(problem) from None
