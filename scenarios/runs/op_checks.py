"""Notices that an op of the user's is no longer the one that a saved run was trained with."""

from collections.abc import Mapping

from ...engine.autograd import Op
from ...engine.models.learner import Learner
from ..resources.function_hashes import comparable, function_hash
from ..resources.loader import ResourceLoader
from .saved_problem import FunctionChanged


def _hashes(op: Op) -> dict[str, str]:
    return {
        f"{op.name} forward": function_hash(op.forward),
        f"{op.name} backward": function_hash([op.backward, op.prepare]),
    }


def op_hashes(learner: Learner, resources: ResourceLoader) -> dict[str, str]:
    """The hashes of the user's ops that this model is made of."""
    nodes = learner.tracer.graph.nodes if learner.tracer else ()
    names = {node.op.name for node in nodes if node.op}
    used = [op for op in resources.given_ops if op.name in names]
    return {key: value for op in used for key, value in _hashes(op).items()}


def require_same_ops(saved: Mapping[str, str], resources: ResourceLoader, trains: bool) -> None:
    """Earlier steps are worked out again, so a run needs its old rules. Predicting does not."""
    for op in resources.given_ops:
        for key, now in list(_hashes(op).items())[: 2 if trains else 1]:
            if (old := saved.get(key, now)) != now and comparable(old, now):
                raise FunctionChanged(
                    f"The op {op.name!r} has changed since this run was saved, so the run no "
                    "longer follows from it. Put the old one back, or train afresh from the "
                    "scenario that `stepgrad show RUN --plugin FILE.py` prints."
                )
