"""Changes of settings that several kinds of finding try."""

from collections.abc import Collection, Iterable
from typing import Any

from ...figures import brief
from ...models.settings import Train
from .evidence import Evidence
from .finding import Finding, Remedy
from .phrases import listed

# A learning rate that suits most small models whose inputs are standardised.
USUAL_RATES = {"sgd": 0.1, "momentum": 0.01, "adagrad": 0.3, "adam": 0.01, "adamw": 0.01}
# This can follow most patterns in a table.
LARGER_NETWORK: dict[str, Any] = {
    "model.hidden": [64, 64],
    "model.activation": "relu",
    "train.optimizer": "adam",
    "train.rate": 0.003,
}


def usual_rate(train: Train) -> float:
    return USUAL_RATES[train.optimizer]


def rates(values: Iterable[float]) -> list[Remedy]:
    rounded = dict.fromkeys(float(brief(value, 2, commas=False)) for value in values)
    return [Remedy({"train.rate": rate}) for rate in rounded]


def lower_rates(train: Train) -> list[Remedy]:
    first = min(train.rate / 10, usual_rate(train))
    return rates([first, first / 10, first / 100])


def fresh_weights(evidence: Evidence) -> list[Remedy]:
    """Start from the usual random weights, if the run started from any others or was edited."""
    model, changes = evidence.learner.model, {}
    if model.init not in (None, "random"):
        changes["model.init"] = "random"
    if model.init_scale:
        changes["model.init_scale"] = "unset"
    if changes:
        return [Remedy(changes)]
    if any(not edit.is_setting for edit in evidence.timeline.edits):
        return [Remedy({}, "train again, without the edits to the weights")]
    return []


def for_idle_units(evidence: Evidence, finding: Finding, activation: str) -> list[Remedy]:
    """Whether the first weights or the updates left them so, another activation may help."""
    other = [Remedy({"model.activation": activation})] if evidence.learner.model.hidden else []
    slower = lower_rates(evidence.train)[:2] if finding.step else []
    return [*fresh_weights(evidence), *slower, *other]


def lighter_penalties(train: Train) -> list[Remedy]:
    penalties = {"train.l2": train.l2, "train.l1": train.l1}
    if train.optimizer == "adamw" and train.weight_decay > 1:
        penalties["train.weight_decay"] = train.weight_decay
    used = {key: size for key, size in penalties.items() if size}
    lighter = (
        {key: float(f"{size / by:.1g}") for key, size in used.items()} for by in (100, 10_000)
    )
    return [Remedy(changes) for changes in lighter if changes]


def without_columns(evidence: Evidence, names: Collection[str]) -> list[Remedy]:
    """Guessed features heed data.ignore. Those that are written out have to be changed."""
    setup, words = evidence.run.setup, f"leave out {listed(list(names))}"
    table = evidence.dataset.table
    if len(names) == len(evidence.dataset.pipeline.reads):
        return []
    if setup.guesses_features:
        ignoring: dict[str, Any] = {"data.ignore": [*evidence.settings["data.ignore"], *names]}
        # A column whose kind is named is always read.
        kinds = evidence.settings.get("data.kinds") or {}
        kept = {name: kind for name, kind in kinds.items() if table.resolve(name) not in names}
        return [Remedy(ignoring | ({"data.kinds": kept} if kept != kinds else {}), words)]
    changes: dict[str, Any] = {}
    for number, template in enumerate(setup.templates, 1):
        if template.enabled and any(name in names for name in template.reads()):
            listing = evidence.settings.get(f"features.{number}.columns", [])
            kept = [name for name in listing if name not in names]
            if kept and len(kept) < len(listing):
                changes[f"features.{number}.columns"] = kept
            else:
                changes[f"features.{number}.enabled"] = False
    return [Remedy(changes, words)] if changes else []


def without_rows(evidence: Evidence, rows: Collection[int], which: str) -> list[Remedy]:
    dropped = evidence.dataset.edits.dropping(rows).settings()["data.drop"]
    words = f"drop the {len(rows):,} training rows {which}"
    return [Remedy({"data.drop": dropped}, words)] if len(rows) else []
