"""Every learner that `model.kind` can name."""

from ..errors import UserError, suggest
from .learner import Learner
from .neighbors import Neighbors
from .network import Network

LEARNERS: dict[str, type[Learner]] = {"network": Network, "neighbors": Neighbors}


def learner_of(kind: str) -> type[Learner]:
    if kind not in LEARNERS:
        raise UserError(f"there is no kind {kind!r}. {suggest(kind, LEARNERS)}", key="model.kind")
    return LEARNERS[kind]
