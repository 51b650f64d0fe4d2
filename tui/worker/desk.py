"""Carries out commands for the UI, with all that the engine may not touch: clocks and files."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from time import perf_counter

from ...engine.debugger.commands import Request, execute
from ...engine.debugger.debugger import Debugger
from ...engine.debugger.tour import Tour
from ...engine.debugger.typed import read_count
from ...engine.debugger.views.listing import metrics_now
from ...engine.debugger.work import Work
from ...engine.errors import UserError
from ...engine.models.network import Network
from ...scenarios.autosave import Autosave
from ...scenarios.files import located, write_whole
from ...scenarios.recording import Recorder
from ...scenarios.replay import run_tour, scenario_tour
from ...scenarios.supplies import Progress
from ...scenarios.trainer import is_run_file
from ..source import Source
from ..text import metric
from .messages import Ask, Do, Narration

SAVE_EVERY = 5.0  # seconds, or 40 times as long as a save takes
QUIET = 1.0  # seconds with no command
ENDINGS = {"save": ".run.json", "record": "-script.toml", "screenshot": ".svg"}


class Desk:
    """One open scenario or run."""

    def __init__(self, source: Source, progress: Progress, ask: Callable[[Ask], None]) -> None:
        self.trainer, self._ask = source.load(progress), ask
        problem, saved = self.trainer.problem, is_run_file(source.name)
        scenario = problem.scenario
        self.title = scenario.title or problem.name
        self.about = " ".join(filter(None, [scenario.description, *problem.notes, problem.credit]))
        self.tour: Tour | None = None
        self.message = self.tone = ""
        if source.replay or (scenario.script and not saved):
            self.tour = run_tour(self.debugger.run) if saved else scenario_tour(problem)
        elif self.debugger.runs[0].note:  # only in a sweep is the first run a variant too
            self.debugger.show(view="runs")
        else:
            self.message = self.trainer.notice or self.about
        self.target: int | None = None  # the step that `play` is heading for
        self.racing = False  # at full speed, whatever the chosen one
        self.unsaved = False
        self._autosave, self._next_save = Autosave(), perf_counter() + SAVE_EVERY
        self._next_update = self._last_key = 0.0
        self._recorder = Recorder(problem)
        # Files that may be replaced without asking.
        self._written = {("save", Path(source.name or "").resolve())} if saved else set()

    @property
    def debugger(self) -> Debugger:
        return self.trainer.debugger

    @property
    def speed(self) -> int:
        return 0 if self.racing else self.debugger.speed

    @property
    def narration(self) -> Narration | None:
        if not (tour := self.tour):
            return None
        begun = tour.place >= 0
        text = tour.narration if begun else self.about
        return Narration(self.title, text, tour.place + 1, len(tour.script), tour.strayed and begun)

    def say(self, message: str, tone: str = "") -> None:
        self.message, self.tone = message, tone

    def do(self, order: Do, passive: bool) -> Work[None]:
        debugger, words = self.debugger, order.command.lower().split()
        target, racing, self._last_key = self.target, self.racing, perf_counter()
        self.say("")
        if not passive:
            self.pause()
        if words == ["continue"] and debugger.state.step < debugger.timeline.end:
            self._play(debugger.timeline.end, racing=True)  # so that the views stay live
            self._note(order.command)
            return
        before = self._progress()
        try:
            reply = yield from execute(debugger, order.command)
        except UserError:
            if target is not None and not passive:  # a faulty command changes nothing
                self._play(target, racing)
                self._note("continue" if racing else "play")
            raise
        finally:
            self.unsaved |= before != self._progress()
        divergence = debugger.timeline.divergence
        self.say(
            reply.message, "error" if divergence and divergence.message == reply.message else ""
        )
        if reply.request:
            yield from self._carry_out(reply.request, order)
        if (not reply.request or reply.request.name == "play") and words != ["pause"]:
            self._note(order.command)

    def wait(self) -> float:
        """Seconds until `play` is due to make an update."""
        return max(0.0, self._next_update - perf_counter()) if self.speed else 0.0

    def play_on(self) -> Work[None]:
        """Make the updates that are due. At full speed, that is all of them."""
        debugger, timeline, speed = self.debugger, self.debugger.timeline, self.speed
        stop = target = self.target or 0
        if speed:
            now = perf_counter()
            self._next_update = max(self._next_update, now - 0.2)  # a slow model is not hurried
            count = 1 + int((now - self._next_update) * speed)
            stop = min(target, timeline.step + count)
            self._next_update += count / speed
        scripted = self._scripted
        try:
            hit = yield from debugger.run_to(stop)
        except UserError as error:  # a breakpoint's condition cannot be read here
            hit = str(error)
        self.unsaved |= not scripted
        if hit or timeline.step >= min(target, timeline.end):
            self.pause()
            if timeline.divergence and timeline.step == timeline.end and not (hit or scripted):
                self.say(timeline.divergence.message, "error")
            elif not scripted:
                self.say(hit or (yield from self._verdict()))

    def pause(self) -> None:
        if self.target is None:
            return
        if self.tour and self.debugger.state.step < min(self.target, self.debugger.timeline.end):
            self.tour.strayed = True  # the stop was not reached, so the next cannot build on it
        self.target, self.racing = None, False
        self.debugger.show(playing=False)
        self.debugger.settle()
        self._recorder.reached(self.debugger.state.step)

    def save_due(self) -> float | None:
        """Seconds until the next automatic save, if there is anything to save."""
        self.unsaved |= self.target is not None and not self._scripted
        # A large save would hold up a key, so it waits a while for a gap in the typing.
        due = min(max(self._next_save, self._last_key + QUIET), self._next_save + 4 * SAVE_EVERY)
        return max(0.0, due - perf_counter()) if self.unsaved else None

    def autosave(self) -> str:
        """Says what went wrong, if anything did."""
        if self.save_due() is None:
            return ""
        start = perf_counter()
        try:
            self._autosave.write(self.trainer)
        except UserError as error:
            self._next_save = perf_counter() + 8 * SAVE_EVERY
            return f"The run could not be saved automatically. {error}"
        self._next_save = perf_counter() + max(SAVE_EVERY, 40 * (perf_counter() - start))
        self.unsaved = False
        return ""

    @property
    def _scripted(self) -> bool:
        """What a script plays can be played again, so only the user's own runs are saved."""
        return self.tour is not None and not self.tour.strayed

    def _progress(self) -> object:
        """Changes whenever there is something new to save."""
        debugger = self.debugger
        return debugger.moment, len(debugger.runs), list(debugger.breakpoints)

    def _play(self, stop: int, racing: bool = False) -> None:
        self.target, self.racing, self._next_update = stop, racing, perf_counter()
        self.debugger.show(playing=True)

    def _note(self, command: str) -> None:
        self._recorder.note(command, self.debugger.state.step)
        if self.tour:
            self.tour.strayed = True

    def _verdict(self) -> Work[str]:
        debugger, timeline, problem = self.debugger, self.debugger.timeline, self.trainer.problem
        if timeline.step < timeline.end:
            return ""
        split, name = list(timeline.history.rows)[-1], debugger.dataset.task.headline
        result = (yield from metrics_now(debugger, split))[name]
        said = [f"Done: {split} {name} {metric(name, result)}."]
        if (best := timeline.history.best()) not in (None, timeline.step):
            said.append(f"The best epoch ended at step {best}; `B` goes there.")
        # An untouched scenario's description is about this very result.
        if len(debugger.runs) == 1 and not (
            timeline.edits or self.tour or problem.document.overridden
        ):
            said.append(problem.scenario.description)
        return " ".join(said)

    def _carry_out(self, request: Request, order: Do) -> Work[None]:
        name, argument = request.name, request.argument
        if name == "play":
            self._play(int(argument))
        elif name == "stop":
            yield from self._go_to_stop(argument)
        elif name == "say":
            self.pause()
            self.say(
                f"Stop {self._recorder.end_stop(argument)} is noted. `record` writes the script."
            )
        elif name in ENDINGS:
            self._write(name, argument, order.confirmed)
        elif name == "settings":
            learner, settings = self.debugger.learner, self.debugger.run.settings()
            if isinstance(learner, Network):
                settings["train.loss"] = learner.loss
            self._ask(Ask(name, (settings, learner.dataset.task.losses)))
        else:
            self._ask(Ask(name, argument))

    def _write(self, kind: str, argument: str, confirmed: bool) -> None:
        name = argument.strip("\"'") or self.trainer.problem.name + ENDINGS[kind]
        path = located(name)
        if os.path.exists(path) and not (confirmed or (kind, path.resolve()) in self._written):
            self._ask(Ask("confirm", (f"{path} exists. Replace it?", f"{kind} {name}")))
            return
        if kind == "screenshot":
            self._ask(Ask("screenshot", path))
            return
        if kind == "save":
            self.trainer.save(path)
        else:
            self.pause()
            write_whole(path, self._recorder.text().encode())
        self._written.add((kind, path.resolve()))
        use = f"`stepgrad replay {path}` plays it."
        if kind == "save":
            use = f"`stepgrad {path}` opens it again; `predict`, `export` and `replay` take it too."
        self.say(f"Wrote {path}. {use}")

    def _go_to_stop(self, argument: str) -> Work[None]:
        if not (tour := self.tour):
            raise UserError("There is no script here. `stepgrad lesson-tour` opens one.")
        # After wandering off, the way back leads first to the stop that was left.
        back = tour.place if tour.strayed else tour.place - 1
        named = {"next": tour.place + 1, "previous": back, "here": tour.place}
        place = max(named[argument] if argument in named else read_count(argument) - 1, 0)
        if place >= len(tour.script):
            self.say("That was the last stop. Explore freely, or press `ctrl+o` for the list.")
            return
        if self.unsaved:  # the user's own detour is kept among the recent runs
            self.say(self.autosave(), "error")
            self._autosave, self.unsaved = Autosave(), False
        forward = place == tour.place + 1
        self.trainer.debugger = debugger = yield from tour.go(self.debugger, place)
        self._recorder = Recorder(self._recorder.problem, tour.script[: place + 1])
        if forward and tour.played_from is not None:
            # The narration needed the outcome. Now that it is known, the user can watch it happen.
            end, tour.strayed = debugger.state.step, True
            yield from debugger.timeline.seek(tour.played_from)
            self._play(end)
            tour.strayed = False
