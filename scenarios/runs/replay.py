"""Replays a scenario's script or a saved run, and checks that it comes out as it should."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...engine.data.metrics import Metrics
from ...engine.debugger.breakpoints.conditions import failure
from ...engine.debugger.debugger import Debugger
from ...engine.debugger.lessons.script import ScriptStop, literal
from ...engine.debugger.lessons.tour import Tour
from ...engine.debugger.parsing.values import show_value
from ...engine.debugger.runs import Run
from ...engine.debugger.timeline.timeline import Timeline
from ...engine.debugger.work import finish
from ...engine.errors import UserError
from ...engine.figures import counted
from .. import builtin
from ..format.document import Document
from ..problem import Problem
from .runfile import problem_of

# Another processor may round differently, so a replay may differ by this share, by model.dtype.
TOLERANCES = {"float64": 1e-6, "float32": 1e-3}


@dataclass(frozen=True)
class Verdict:
    passed: bool
    lines: list[str]


def scenario_tour(problem: Problem) -> Tour:
    """Play the scenario's script. One that has none shows its description, and then trains."""
    scenario = problem.scenario
    script = scenario.script or [
        ScriptStop(say=literal(scenario.description or scenario.title or problem.name)),
        ScriptStop(do=["play"], say="This is the whole run. N goes back, and n forward."),
    ]

    def fresh() -> Debugger:
        debugger = Debugger([Run(problem)])
        debugger.show(terms=bool(scenario.script))  # A lesson teaches by value × weight.
        return debugger

    return Tour(script, fresh, _is_offline(problem))


def _is_offline(problem: Problem) -> bool:
    """Whether no stop can need a dataset that is downloaded."""
    scenes = problem.written.scenes
    tables = [scene.get("data") for scene in scenes.values()]
    datasets = {str(data.get("dataset", "")) for data in tables if isinstance(data, dict)}
    for line in (line for stop in problem.written.script for line in (*stop.do, *stop.then)):
        word, _, name = line.strip().partition(" ")
        if "dataset" in name:
            return False
        if word == "load" and name not in scenes and name in builtin.groups():
            datasets.add(Document.built_in(name).values.get("data", {}).get("dataset", ""))
    return datasets <= {"", *builtin.BUNDLED}


def run_tour(saved: Run) -> Tour:
    """Play a saved run, with a stop at its start, at each edit, and at the saved step."""
    memo, problem = saved.memo(), problem_of(saved)
    script = [ScriptStop(say=literal(f"A saved run of {problem.name}, from its start."))]
    here, end = 0, memo.state.step
    changes: dict[int, list[str]] = {end: []}
    for edit in memo.edits:
        changes.setdefault(edit.step, []).append(f"{edit.key} = {show_value(edit.value)}")
    for step in sorted(step for step in changes if step <= end):
        made = ", ".join(changes[step])
        said = f"At step {step} the run was edited: {made}." if made else ""
        if step == end:
            said = f"{said} It was saved here, at step {step}.".lstrip()
        script.append(ScriptStop(do=[f"play {step - here}"], say=literal(said)))
        here = step

    def fresh() -> Debugger:
        return Debugger([Run(problem, saved.note, Timeline(problem.learner, memo.edits))])

    return Tour(script, fresh)


def check_scenario(debugger: Debugger) -> Verdict:
    """Play the script and test each stop. Then train to the end, and test `[expect]`."""
    problem, failures = problem_of(debugger.run), []
    script, conditions = problem.scenario.script, problem.scenario.expect.conditions
    tour = scenario_tour(problem)
    try:
        for index in range(len(script)):
            debugger = finish(tour.go(debugger, index))
            failures += tour.failures(debugger)
    except UserError as error:
        raise problem.document.locate(error) from None
    if conditions or not script:
        finish(debugger.timeline.complete())
        failures += _unmet(debugger.run, problem)
    count = len(conditions) + sum(len(stop.expect) for stop in script)
    stops = f"played to stop {len(script)}, " if script else ""
    met = f"{stops}{counted(count, 'expectation')} met"
    if asked := sum(stop.listens for stop in script):
        met += f", {asked} {'question or goal' if asked == 1 else 'questions and goals'} checked"
    return Verdict(not failures, (failures or [met]) + _untested_goals(problem))


def check_run(saved: Run) -> Verdict:
    """Train afresh with the same edits, and compare with what was saved along the way."""
    memo, problem = saved.memo(), problem_of(saved)
    timeline, exact = Timeline(problem.learner, memo.edits), True
    tolerance = TOLERANCES[problem.learner.model.dtype]
    # The run may have been recorded under another monitor, so every metric is measured.
    recorder = problem.learner.with_threshold(None)
    for step in sorted({s for s in memo.records if s <= memo.state.step} | {memo.state.step}):
        finish(timeline.seek(step))
        again = {
            split: recorder.measure(timeline.state, rows)
            for split, rows in timeline.history.rows.items()
        }
        pairs = [
            (value, again.get(split, {}).get(name, np.nan))
            for split, found in memo.records.get(step, {}).items()
            for name, value in found.items()
            # Format 1 holds a number for R² even where the rows cannot define it.
            if np.isfinite(value) and not (name == "r2" and _lacks_r2(again.get(split, {})))
        ]
        before, now = np.array(pairs).reshape(-1, 2).T
        if step == memo.state.step:
            before = np.append(before, memo.state.weights)
            now = np.append(now, timeline.state.weights)
        if timeline.step != step or not np.allclose(before, now, tolerance, tolerance * 1e-3):
            return Verdict(False, [f"differs from step {step}"])
        exact = exact and np.array_equal(before, now)
    lines = [f"{'exact' if exact else 'within tolerance'} up to step {memo.state.step}"]
    failures = []
    # Expectations describe the finished run, as it was written.
    if not problem.scenario.expect.conditions:
        lines.append("expectations not tested: it has none, or its settings were changed")
    elif memo.edits:
        lines.append("expectations not tested: the run was edited")
    elif memo.frontier < timeline.planned_end:
        reached = f"step {memo.frontier} of {timeline.planned_end}"
        lines.append(f"expectations not tested: it was trained only to {reached}")
    else:
        finish(timeline.complete())
        failures = _unmet(Run(problem, "", timeline), problem)
        lines += failures
    return Verdict(not failures, lines + _untested_goals(problem))


def _lacks_r2(metrics: Metrics) -> bool:
    return bool(np.isnan(metrics.get("r2", 0)) and np.isfinite(metrics["rmse"]))


def _untested_goals(problem: Problem) -> list[str]:
    has_goals = bool(problem.written.exercise.goals)
    return ["goals not tested: `stepgrad grade` marks a hand-in"] * has_goals


def _unmet(run: Run, problem: Problem) -> list[str]:
    conditions, divergence = problem.scenario.expect.conditions, run.timeline.divergence
    try:
        failures = [reason for text in conditions if (reason := failure(run, text))]
    except UserError as error:
        raise problem.document.locate(UserError(str(error), key="expect.conditions")) from None
    if divergence and not any(text.startswith("diverged") for text in conditions):
        failures.insert(0, divergence.message)
    return failures
