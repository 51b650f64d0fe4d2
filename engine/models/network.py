"""A model that learns by gradient descent: a list of layers, and a loss."""

from __future__ import annotations

import numpy as np

from ..arrays import Array, Rows
from ..autograd import losses
from ..data.dataset import Dataset
from ..data.inputs import Inputs
from ..errors import UserError
from .architecture import Architecture, build_network
from .explaining.attribution import with_reasons
from .explaining.explanation import Explanation
from .language.model import LanguageModel
from .learner import Learner, Watch
from .plugin_ops import as_loss
from .settings import Model, Train
from .state import State
from .tracer import Tracer
from .training.costs import Costs, row_groups
from .training.loop import Loop, TokenLoop
from .training.token_loss import TOKEN_CROSS_ENTROPY
from .training.updates import optimizer_for

DESCENT_KEYS = tuple(
    f"train.{key}"
    for key in (
        *("optimizer", "rate", "schedule", "warmup", "decay", "momentum", "epsilon", "epochs"),
        *("l2", "l1", "weight_decay", "clip"),
    )
)

PLUMBING = ("embedding", "position", "dropout", "layer-norm")  # They do not tell models apart.


class GradientLearner(Learner):
    """Lowers the last node of a graph. A subclass says which graph, and where it starts."""

    def __init__(
        self,
        dataset: Dataset,
        model: Model,
        train: Train,
        architecture: Architecture,
        loss: losses.Loss | None,
    ) -> None:
        super().__init__(dataset, model, train)
        self.parameters = architecture.parameters
        self.tracer = self._tracer = Tracer(architecture, dataset, self.batches, train, loss)
        costs = Costs(self._tracer, self.batches.size, train)
        self.row_cost, self.step_cost = costs.row, costs.step
        self._loop = (TokenLoop if dataset.task.per_token else Loop)(self._tracer, self.batches)

    def first_weights(self) -> Array:
        raise NotImplementedError

    def start(self) -> State:
        array = np.zeros((1 + optimizer_for(self.train).memories, self.size), self.model.dtype)
        array[0] = self.first_weights()
        return State(0, array)

    def advance(self, state: State, stop: int, train: Train, watch: Watch | None = None) -> Array:
        return self._loop.run(state, stop, train, watch)

    def scores(self, state: State, inputs: Inputs, rows: Rows) -> Array:
        tracer, groups = self._tracer, row_groups(self._tracer, inputs, rows)
        parts = [rows[group] for group in groups] or [rows]
        scores = [tracer.activations(state.weights, inputs, part)[tracer.scores] for part in parts]
        found = np.concatenate(scores, dtype=float)
        if inputs.lengths is None or not groups:
            return found
        return found[np.argsort(np.concatenate(groups))]  # Sequences were grouped by length.

    @np.errstate(all="ignore")
    def losses(self, scores: Array, rows: Rows) -> Array:
        return self._tracer.objective.losses(scores, rows)


class Network(GradientLearner):
    title = "a network"
    keys = (
        *DESCENT_KEYS,
        *(f"train.{key}" for key in ("loss", "class_weights", "group_by_length")),
        *(f"model.{key}" for key in ("encoder", "hidden", "activation", "bias", "dropout")),
        *(f"model.{key}" for key in ("init", "init_scale", "dtype", "notation")),
    )

    def __init__(self, dataset: Dataset, model: Model, train: Train) -> None:
        task = dataset.task
        self.loss_name = name = train.loss or task.default_loss
        own = None if name in losses.LOSSES else dataset.pipeline.resources.ops.get(name)
        if name not in task.losses and not (own and task.takes_any_loss):
            message = f"{name!r} does not suit this task. Use {' or '.join(task.losses)}."
            raise UserError(message, key="train.loss")
        if own:
            self._loss = as_loss(own)
        else:
            self._loss = TOKEN_CROSS_ENTROPY if task.per_token else losses.LOSSES[name]
        super().__init__(
            dataset, model, train, build_network(dataset, model, self._loss), self._loss
        )
        if task.per_token:
            self.language = LanguageModel(self._tracer)

    def scores(self, state: State, inputs: Inputs, rows: Rows) -> Array:
        if self.language:
            return self.language.next_scores(state.weights, inputs, rows)
        return super().scores(state, inputs, rows)

    def first_weights(self) -> Array:
        return self.parameters.initial(self.model, self.train.seed)

    @property
    def description(self) -> str:
        """Such as "2-4-1 tanh"."""
        layers, hidden = self.parameters.layers, self.model.hidden
        if self.language:
            kinds = [layer.kind for layer in self.model.encoder]
            named = [kind for kind in kinds if kind not in PLUMBING] or kinds[:1] or ["bigram"]
            more = [f"{len(hidden)} hidden"] if hidden else []
            return ", ".join([*list(dict.fromkeys(named))[:3], *more])
        dense = layers[-1 - len(hidden) :]
        sizes = "-".join(map(str, [dense[0].shape[0], *(layer.shape[1] for layer in dense)]))
        encoder = "".join(f"{layer.name}, " for layer in layers[: -len(dense)])
        if len(layers) - len(dense) > 3:
            encoder = f"{len(layers) - len(dense)} layers, "
        if self.model.encoder and not hidden:
            return f"{encoder}{sizes}"
        return f"{encoder}{sizes} {self.model.activation if hidden else 'linear'}"

    @property
    def gives_probabilities(self) -> bool:
        return self._loss.gives_probabilities

    @np.errstate(all="ignore")
    def probabilities(self, scores: Array) -> Array:
        if self._loss.encoding == "sign" and scores.shape[1] > 1:
            # Each score is one class against the rest, so the sigmoids are scaled to add up to 1.
            scores = -np.logaddexp(0, -scores)
        return losses.probabilities(scores)

    def explain(self, state: State, inputs: Inputs, row: int) -> Explanation:
        if self.language:
            return self.language.explain(state.weights, inputs, row)
        found = super().explain(state, inputs, row)
        return with_reasons(found, self._tracer, state.weights, inputs, row)
