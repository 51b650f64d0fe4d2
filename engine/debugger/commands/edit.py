"""Commands that change a run, start another, or go back to an earlier one."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ...data.metrics import merit
from ...errors import UserError, suggest
from ...figures import brief
from ...models.judging import Yardstick, common_metrics
from ...models.threshold import KEY as THRESHOLD
from ...models.weight_names import has_arrow, some_names, typed_weight
from ...views.layout import reveal
from ..debugger import Debugger
from ..parsing.values import read_count, read_value, show_changes
from ..runs import Run
from ..timeline.edits import IN_PLACE, Edit
from ..timeline.timeline import Timeline
from ..work import Work, part
from .command import Reply, command
from .threshold import move_threshold

_KEY = r"(?:candidate|(?:data|features|model|train|graph)(?:\.[^\s=]+)?)"
# Finds where each further pair starts in `set a=1 b=2`. Quoted text is matched only to skip it.
_NEXT_PAIR = re.compile(rf""""(?:\\.|[^"\\])*"|'[^']*'|\s(?=({_KEY})=)""")
_AFTER_NUMBER = re.compile(r"(=[-+]?[\d.]+(?:e[-+]?\d+)?)\s+")  # A weight's name may hold spaces.


def _keys(debugger: Debugger) -> list[str]:
    weights = some_names(debugger.learner.parameters)
    return [*dict.fromkeys([*IN_PLACE, *debugger.run.setup.settings()]), *weights]


@command("set KEY VALUE", _keys)
def set_value(debugger: Debugger, argument: str) -> Reply:
    """Change a scenario key or one weight, from this step on. Several: `set A=1 B=2`."""
    cuts = [found.start() for found in _NEXT_PAIR.finditer(argument) if found[1]]
    pieces = [argument[a:b].strip() for a, b in zip([0, *cuts], [*cuts, None], strict=True)]
    pairs = [re.fullmatch(rf"({_KEY})(?:\s*=\s*|\s+)(.+)", piece, re.DOTALL) for piece in pieces]
    pair = re.fullmatch(r"(.+?)(?: ?= ?| )([^\s=]+)", " ".join(argument.split()))
    # A feature may be called anything, even "model size" or "weight kg".
    parameters = debugger.learner.parameters
    is_weight = pair and has_arrow(pair[1]) and typed_weight(parameters, pair[1]) is not None
    if all(pairs) and not is_weight:
        return change(debugger, {pair[1]: read_value(pair[2]) for pair in pairs if pair})
    if not is_weight and (several := _weight_pairs(argument)):
        return _edit(debugger, [_weight_edit(debugger, name, text) for name, text in several])
    if not pair:
        raise UserError("Give a key and a value, as in `set train.rate 0.3` or `set x1->h1 2`.")
    name = pair[1] if is_weight else pair[1].removeprefix("weight ")
    return _edit(debugger, [_weight_edit(debugger, name, pair[2])])


def _weight_pairs(argument: str) -> list[list[str]]:
    """The names and values of `set x1->h1=1 x2->h1=0`, or nothing if it is not of that form."""
    pairs = [piece.rsplit("=", 1) for piece in _AFTER_NUMBER.sub("\\1\n", argument).split("\n")]
    if len(pairs) < 2 or any(len(pair) < 2 for pair in pairs):
        return []
    if any(re.fullmatch(_KEY, name) for name, _ in pairs):
        raise UserError("Set keys in one command, and weights in another.")
    return pairs


def _weight_edit(debugger: Debugger, name: str, text: str) -> Edit:
    value = read_value(text)
    try:
        weight = debugger.choose_weight(name)
    except UserError:
        keys = [key for key in debugger.run.setup.settings() if key.endswith(f".{name}")]
        if not keys and "." not in name:
            raise
        meant = " or ".join(map(repr, keys))
        hint = f"Did you mean {meant}?" if keys else suggest(name, _keys(debugger))
        raise UserError(f"There is no key or weight {name!r}. {hint}") from None
    if type(value) not in (int, float) or not abs(value) < 1e300:
        raise UserError(f"A weight must be a number, and {text!r} is not.")
    if abs(value) > float(np.finfo(dtype := debugger.state.array.dtype).max):
        raise UserError(f"{text} is too large for a weight in {dtype}.")
    return Edit(debugger.state.step, weight.name, float(value), weight.position)


def change(debugger: Debugger, changes: Mapping[str, Any], note: str = "") -> Reply:
    """Change settings: within this run if the keys allow it, or else in a new run from step 0."""
    if THRESHOLD in changes and changes.keys() <= {THRESHOLD, *IN_PLACE}:
        debugger.run.setup.with_threshold(changes[THRESHOLD])  # This refuses a bad one.
        others = {key: value for key, value in changes.items() if key != THRESHOLD}
        said = [change(debugger, others).message] if others else []
        return Reply(" ".join([*said, move_threshold(debugger, changes[THRESHOLD])]))
    variant = _variant(debugger.run, changes, note or show_changes(changes))
    idle = variant.setup.idle_keys(changes)
    if all(key in IN_PLACE for key in changes):
        checked, step = variant.setup.settings(), debugger.state.step
        reply = _edit(debugger, [Edit(step, key, checked[key]) for key in changes])
    else:
        edits = debugger.dataset.edits
        debugger.switch(variant)
        reply = _started(debugger)
        if edits and not (debugger.dataset.edits or changes.keys() & edits.settings()):
            idle.append("The edits to the data were for other rows, so this run has none.")
    return Reply(" ".join([reply.message, *idle]))


def _variant(run: Run, changes: Mapping[str, Any], note: str) -> Run:
    return Run(run.setup.changed(run.edited_settings() | dict(changes)), note)


def _edit(debugger: Debugger, edits: list[Edit]) -> Reply:
    run, timeline, step = debugger.run, debugger.timeline, debugger.state.step
    changes = {edit.key: edit.value for edit in edits}
    if step and run.setup.is_puzzle:
        # A student mends a model after watching it fail, when nothing is left to train.
        start = Timeline(run.setup.learner, timeline.edits)
        edited = start.edited([replace(edit, step=0) for edit in edits])
        debugger.switch(Run(run.setup, show_changes(changes), edited))
        return _started(debugger)
    edited = timeline.edited(edits)
    said = f"{show_changes(changes)} from step {step}"
    # An edit in the past would wipe out the steps after it, so it is made in a copy of the run.
    keeps_future = changes.keys() == {"train.epochs"} and edited.frontier == timeline.frontier
    if keeps_future or (step == timeline.frontier and not timeline.divergence):
        run.timeline = edited
        debugger.switch(run)
        return Reply(f"{said}.")
    kept = debugger.current + 1
    debugger.switch(Run(run.setup, said, edited))
    return Reply(f"{said}, as run {len(debugger.runs)}. Run {kept} keeps the old future.")


def _started(debugger: Debugger) -> Reply:
    return Reply(f"Run {debugger.current + 1} starts here: {debugger.run.note}.")


@command("load NAME")
def load(debugger: Debugger, argument: str) -> Reply:
    """Start a new run: of a built-in scenario, of one of this one's scenes, or of the `first`."""
    first = debugger.runs[0].setup
    setup = first if argument == "first" else debugger.run.setup.other(argument)
    debugger.switch(Run(setup, setup.name))
    debugger.show(weight=None, contour=(), unit=None, example=None)
    return _started(debugger)


def run_index(debugger: Debugger, argument: str) -> int:
    if not 1 <= (number := read_count(argument)) <= len(debugger.runs):
        raise UserError(f"There is no run {number}. Give a number from 1 to {len(debugger.runs)}.")
    return number - 1


@command("run N")
def return_to(debugger: Debugger, argument: str) -> Reply:
    """Return to an earlier run, at the step where it was left."""
    debugger.switch(debugger.runs[run_index(debugger, argument)])
    return Reply(f"Run {debugger.current + 1}, at step {debugger.state.step}.")


@command("template on|off N | add KIND KEY=VALUE...", lambda _: ["on", "off", "add"])
def template(debugger: Debugger, argument: str) -> Work[Reply]:
    """Switch a feature template on or off, or add one; train that as a new run, and compare."""
    verb, _, rest = argument.partition(" ")
    templates = debugger.run.setup.templates
    if verb == "add" and rest:
        kind, *options = re.split(r" (?=\w+=)", rest.strip())
        added = {key: read_value(value) for key, _, value in (o.partition("=") for o in options)}
        changes, note = (
            {f"features.{len(templates) + 1}": {"kind": kind.strip(), **added}},
            f"with {rest}",
        )
    elif verb in ("on", "off") and rest:
        if not 1 <= (number := read_count(rest)) <= len(templates):
            raise UserError(f"There is no template {number}. Give one from 1 to {len(templates)}.")
        changes = {f"features.{number}.enabled": verb == "on"}
        note = f"{'with' if verb == 'on' else 'without'} {templates[number - 1].label}"
    else:
        raise UserError("Write `template off 2`, or `template add words column=text n=[2]`.")
    step, chosen = debugger.state.step, debugger.display.template
    change(debugger, changes, note)
    debugger.show(template=chosen if verb != "add" else len(templates))
    # Train the new run as far as the old one had gone, so that the two can be compared.
    yield from debugger.move(debugger.timeline.seek(step))
    return Reply(f"Run {debugger.current + 1}, {note}. The runs view compares it with the last.")


@command("ablate")
def ablate(debugger: Debugger, argument: str) -> Work[Reply]:
    """Measure each template by training a run without it."""
    base, dataset = debugger.run, debugger.dataset
    used = [(n, t.label) for n, t in enumerate(base.setup.templates, 1) if t.enabled]
    if len(used) < 2:
        raise UserError("Leaving a template out takes at least two of them.")
    split = dataset.judging_split
    metric, *ties = common_metrics([Yardstick.of(debugger.learner)])
    plans = [({}, "with every template")]
    plans += [({f"features.{n}.enabled": False}, f"without {label}") for n, label in used]
    runs, found = [], []
    for done, (changes, note) in enumerate(plans):
        runs.append(run := _variant(base, changes, note))
        yield from part(run.timeline.complete(), done / len(plans), 1 / len(plans))
        timeline = run.timeline
        timeline.checkpoints.shrink()
        found.append(timeline.learner.measure(timeline.state, dataset.splits[split]))
    results = [each[metric] for each in found]
    debugger.runs += runs
    debugger.switch(runs[0])
    reveal(debugger, "runs")
    lines = [
        f"{result:.4f}  {result - results[0]:+.4f}  {run.note}"
        for run, result in zip(runs, results, strict=True)
    ]
    worst = min(range(1, len(runs)), key=lambda n: [merit(m, found[n][m]) for m in (metric, *ties)])
    debugger.show(compare=debugger.runs.index(runs[worst]))
    message = (
        f"{split}.{metric} is {brief(results[0], 3)} with every template. "
        f"The worst of the others is {brief(results[worst], 3)}, {runs[worst].note}."
    )
    return Reply(message, output=lambda: "\n".join([f"{split}.{metric}, and its change", *lines]))
