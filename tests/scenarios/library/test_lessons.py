"""The course: each lesson is true, fits a small screen, and can be walked in any order."""

import re
import tomllib
from functools import cache
from pathlib import Path

import pytest
from stepgrad.engine.debugger.commands import execute
from stepgrad.engine.debugger.debugger import Debugger
from stepgrad.engine.debugger.runs import Run
from stepgrad.engine.debugger.work import finish
from stepgrad.engine.models.settings import Train
from stepgrad.engine.views.layout import visible
from stepgrad.scenarios import builtin, load
from stepgrad.scenarios.runs.replay import check_scenario, scenario_tour
from stepgrad.tui.drawing.lines import wrap

LESSONS = [name for name, group in builtin.groups().items() if group == "Lessons"]
MANUAL = Path(__file__).parents[3] / "docs" / "lessons.md"
NUMBER = re.compile(r"(?<![\w.^])-?\d+(?:\.\d+)?")
every_lesson = pytest.mark.parametrize("name", LESSONS)


@cache
def problem(name):
    return load(name).problem


def seen(tour, debugger):
    state = debugger.state
    return {
        "fingerprint": debugger.learner.fingerprint(state),
        "position": (debugger.current, len(debugger.runs), state.step, debugger.substep),
        "settings": debugger.run.settings(),
        "breakpoints": [breakpoint.text for breakpoint in debugger.breakpoints],
        "display": debugger.display,
        "narration": tour.narration,
    }


@cache
def walk(name):
    """What each stop shows when the lesson is read in order; its failures; and its animations."""
    tour, debugger = scenario_tour(problem(name)), Debugger([Run(problem(name))])
    stops, failures, seconds = [], [], []
    for index in range(len(tour.script)):
        debugger = finish(tour.go(debugger, index))
        stops.append(seen(tour, debugger))
        failures += tour.failures(debugger)
        if tour.played_from is not None:
            seconds.append((debugger.state.step - tour.played_from) / debugger.speed)
    return stops, failures, seconds


def unbacked(script):
    """Numbers typed into a narration that no command or expectation nearby holds.

    0 and 1 are labels and parts of definitions. A question may name the next stop's setting.
    """
    for index, stop in enumerate(script):
        own = re.sub(r"\{.*?\}|`.*?`", "", stop.say)
        coming = [line for later in script[index + 1 : index + 2] for line in later.do]
        backed = NUMBER.findall(" ".join([*stop.do, *stop.expect]))
        for sentence in re.split(r"(?<=[.?]) ", own):
            known = {"0", "1", *backed, *NUMBER.findall(" ".join(coming * ("?" in sentence)))}
            yield from ((index + 1, n) for n in NUMBER.findall(sentence) if n not in known)


def test_the_course_is_whole_offline_and_starts_with_the_tour():
    entries = builtin.entries()
    assert entries[0].name == "lesson-tour"
    assert len(LESSONS) == 22
    assert {path.stem for path in builtin.LIBRARY.glob("lessons/*.toml")} == set(LESSONS)
    assert not [entry.name for entry in entries if entry.name in LESSONS and entry.download]
    assert re.findall(r"^\| `(lesson-\w+)`", MANUAL.read_text("utf-8"), re.MULTILINE) == LESSONS


@every_lesson
def test_what_a_lesson_says_is_so(name):
    assert walk(name)[1] == []


@every_lesson
def test_the_check_passes_though_every_update_is_rounded_differently(name, monkeypatch):
    exact = Train.rate_at
    monkeypatch.setattr(Train, "rate_at", lambda *given: exact(*given) * (1 + 2**-36))
    verdict = check_scenario(Debugger([Run(problem(name))]))
    assert verdict.passed, verdict.lines


@every_lesson
def test_going_back_restores_a_stop_exactly_even_after_wandering(name):
    stops, tour = walk(name)[0], scenario_tour(problem(name))
    middle = len(stops) // 2
    debugger = finish(tour.go(Debugger([Run(problem(name))]), middle + 1))
    debugger = finish(tour.go(debugger, middle))
    assert seen(tour, debugger) == stops[middle]

    for line in ("set train.seed 99", "next 3", "break step > 5", "toggle log", "view runs"):
        finish(execute(debugger, line))
    tour.strayed = True
    assert seen(tour, debugger) != stops[middle]
    debugger = finish(tour.go(debugger, 2))
    assert seen(tour, debugger) == stops[2]
    debugger = finish(tour.go(debugger, 3))
    assert seen(tour, debugger) == stops[3]


@every_lesson
def test_a_lesson_is_short_asks_questions_and_ends_with_something_to_try(name):
    stops, _, seconds = walk(name)
    said = [stop["narration"] for stop in stops]
    assert 8 <= len(said) <= 22
    assert [text for text in said if not text or len(wrap(text, 76)) > 4 or "{" in text] == []
    script = problem(name).scenario.script
    assert sum("?" in stop.say or stop.listens for stop in script) >= len(said) / 3
    assert said[-1].startswith("Your turn")
    assert [length for length in seconds if not 2 <= length <= 8] == []


@every_lesson
def test_a_lesson_opens_on_one_or_two_panes_with_the_run_untouched(name):
    debugger = Debugger([Run(problem(name))])
    finish(scenario_tour(problem(name)).introduce(debugger))
    assert debugger.display.zoom or len(visible(debugger)) <= 2
    assert (len(debugger.runs), debugger.state.step) == (1, 0)


@every_lesson
def test_figures_and_verdicts_in_a_narration_are_backed(name):
    script = problem(name).scenario.script
    assert list(unbacked(script)) == []
    verdicts = [stop for stop in script if re.match(r"(Yes|No|Nothing|Neither)[.:,]", stop.say)]
    assert [stop.say for stop in verdicts if not stop.expect] == []


@every_lesson
def test_questions_are_answered_by_the_run_and_have_hints_and_reasons(name):
    asking = [stop for stop in problem(name).scenario.script if stop.listens]
    assert len(asking) >= 4
    for stop in asking:
        assert stop.hints and all(choice.why for choice in stop.offered)
        if stop.goal:
            assert stop.then, "so that the check proves that it can be met"
        elif stop.answer is not None:
            assert isinstance(stop.answer, str) and not NUMBER.fullmatch(stop.answer)
            assert stop.answer not in [choice.say for choice in stop.offered]


def test_the_manuals_example_passes_and_would_not_if_it_were_wrong(tmp_path):
    page = MANUAL.with_name("writing-lessons.md").read_text("utf-8")
    text = "\n".join(re.findall(r"```toml\n(.*?)```", page, re.DOTALL))
    assert {"script", "scenes"} <= tomllib.loads(text).keys()
    path = tmp_path / "mine.toml"
    path.write_text(text, "utf-8")
    trainer = load(path)
    assert check_scenario(trainer.debugger).passed
    assert list(unbacked(trainer.problem.scenario.script)) == []

    path.write_text(text.replace("rate = 0.1", "rate = 0.001").replace("No: ", "No: 7, "), "utf-8")
    trainer = load(path)
    assert not check_scenario(trainer.debugger).passed
    assert list(unbacked(trainer.problem.scenario.script)) == [(2, "7")]
