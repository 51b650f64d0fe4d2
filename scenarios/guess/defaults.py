"""What was guessed for a table, and how it is fitted to a candidate and to the user's own keys."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ...engine.autograd.losses import LOSSES
from ...engine.features.catalog import AnyTemplate
from ..format.candidate import Candidate
from .candidates import Options, has_free_layers, network_model
from .features import listed
from .training import for_buckets, for_given_layers, for_network

# These keys are guessed to suit one optimizer, so they are dropped if the user picks another.
_TUNED_TOGETHER = (
    *("rate", "schedule", "decay", "warmup", "momentum", "epsilon"),
    *("clip", "l1", "l2", "weight_decay"),
)


@dataclass(frozen=True)
class Guess:
    """Defaults for the tables of a scenario, and a sentence for each choice."""

    features: list[AnyTemplate]
    model: dict[str, Any]
    train: dict[str, Any]
    data: dict[str, Any]
    notes: list[str]
    rows: int = 0  # for training
    options: Options | None = None
    leaks: Sequence[str] = ()  # These notes go before all others, where none can crowd them out.

    def suited_to(self, candidate: Candidate, given: Mapping[str, Any]) -> Guess:
        """A guess starts as the plain linear model. `given` has the user's own tables."""
        model, train = given.get("model", {}), given.get("train", {})
        found = self._as(candidate, given)
        if model.get("hidden") and "hidden" not in found.model:
            found = replace(found, train=for_given_layers(found.train))
        if train.get("monitor") and found.train.get("keep") == "last":
            # Whoever names a measure for the best epoch wants that epoch.
            found = replace(found, train=found.train | {"keep": "best"})
        optimizer, guessed = train.get("optimizer"), found.train.get("optimizer")
        if optimizer in (None, guessed):
            return found
        # AdamW is Adam with one more term, so what suits one suits the other.
        alike = {optimizer, guessed} == {"adam", "adamw"}
        dropped = ("weight_decay",) if alike else _TUNED_TOGETHER
        return replace(found, train={k: v for k, v in found.train.items() if k not in dropped})

    def _as(self, candidate: Candidate, given: Mapping[str, Any]) -> Guess:
        options, model = self.options, given.get("model", {})
        if candidate == Candidate() or model.get("kind", "network") != "network":
            return self
        if not (options and options.features):
            note = "Not used: candidate; it is for tables of numbers, categories and dates."
            return replace(self, notes=[*self.notes, note])
        if not has_free_layers(model):
            candidate = candidate._replace(size="linear")
        found, notes = replace(self, features=options.features_of(candidate, self.features)), []
        if candidate.is_network:
            layers = network_model(candidate, model)
            sizes = [options.width_of(candidate), *layers["hidden"]]
            settings = for_network(candidate, self.rows, sizes, given.get("train", {}))
            if not options.classifies or _keeps_the_plain_log_loss(given):
                settings |= {"monitor": "loss"}  # It is steadier than accuracy.
            found = replace(found, model=layers, train=settings)
            if options.left_out:
                notes.append(
                    f"The network does without {listed(options.left_out)}. "
                    "For the linear model, which reads text too: --set candidate=linear"
                )
        elif candidate.buckets and options.buckets:
            found = replace(found, train=for_buckets(self.rows))
        if candidate.buckets and options.buckets:
            notes.append(f"Piecewise-linear buckets too: {listed(options.buckets.columns)}.")
        # A candidate outlives a change of target, or of data.log_target, which then has the say.
        if candidate.log and not options.classifies and "log_target" not in given.get("data", {}):
            found = replace(found, data=self.data | {"log_target": "linear-tail"})
            notes.append("The model learns the logarithm of the target.")
        return replace(found, notes=self.notes + notes)


def _keeps_the_plain_log_loss(given: Mapping[str, Any]) -> bool:
    """Whether the learner will have what `has_telling_loss` asks for, before there is one."""
    train = given.get("train", {})
    loss = LOSSES.get(train.get("loss", "logistic"))
    is_weighted = train.get("class_weights") or given.get("data", {}).get("weight")
    return bool(loss and loss.gives_probabilities and not is_weighted)
