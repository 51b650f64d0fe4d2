"""Carries out commands for the UI, with all that the engine may not touch: clocks and files."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from time import perf_counter

from ...engine.debugger.commands import Request, execute
from ...engine.debugger.debugger import Debugger
from ...engine.debugger.typed import read_count
from ...engine.debugger.views.listing import metrics_now
from ...engine.debugger.work import Work
from ...engine.errors import UserError
from ...scenarios.autosave import Autosave
from ...scenarios.files import write_whole
from ...scenarios.recording import Recorder
from ...scenarios.replay import run_tour, scenario_tour
from ...scenarios.supplies import Progress
from ...scenarios.trainer import is_run_file
from ..source import Source
from ..text import metric
from .messages import Ask, Do, Narration

SAVE_EVERY = 5.0  # seconds, or 40 times as long as a save takes


class Desk:
    """One open scenario or run."""

    def __init__(self, source: Source, progress: Progress, ask: Callable[[Ask], None]) -> None:
        self.trainer, self._ask = source.load(progress), ask
        problem, saved = self.trainer.problem, is_run_file(source.name)
        scenario = problem.scenario
        self.title = scenario.title or problem.name
        self.about = " ".join(filter(None, [scenario.description, *problem.notes, problem.credit]))
        self.tour = None
        if source.replay or (scenario.script and not saved):
            self.tour = run_tour(self.debugger.run) if saved else scenario_tour(problem)
        self.message, self.tone = "" if self.tour else self.about, ""
        self.target: int | None = None  # the step that `play` is heading for
        self.racing = False  # at full speed, whatever the chosen one
        self.unsaved = False
        self._autosave, self._next_save = Autosave(), perf_counter() + SAVE_EVERY
        self._next_update = 0.0
        self._recorder = Recorder(problem)
        self._written: set[Path] = set()  # files that may be replaced without asking
        if saved:
            self._written.add(Path(source.name or "").resolve())
        if saved and len(self.debugger.runs) > 1 and not self.tour:
            self.debugger.show(view="runs")
            self.message = ""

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
        text = tour.narration if tour.place >= 0 else self.about
        return Narration(
            self.title, text, tour.place + 1, len(tour.script), tour.strayed and tour.place >= 0
        )

    def say(self, message: str, tone: str = "") -> None:
        self.message, self.tone = message, tone

    def do(self, order: Do, passive: bool) -> Work[None]:
        debugger, name = self.debugger, order.command.split()[0].lower()
        playing = self.target
        self.say("")
        if not passive:
            self.pause()
        if (
            name == "continue"
            and debugger.state.step < debugger.timeline.end
            and not order.command.split()[1:]
        ):
            self._play(debugger.timeline.end, racing=True)  # so that the views stay live
            self._touched(order.command)
            return
        before = debugger.moment, len(debugger.runs), list(debugger.breakpoints)
        try:
            reply = yield from execute(debugger, order.command)
        except UserError:
            if playing is not None and not passive:  # a faulty command changes nothing
                self.target = playing
                debugger.show(playing=True)
            raise
        finally:
            self.unsaved |= before != (debugger.moment, len(debugger.runs), debugger.breakpoints)
        self.say(reply.message, "error" if reply.message.startswith("Diverged") else "")
        if reply.request:
            yield from self._carry_out(reply.request, order)
        if name == "play" or not (reply.request or name == "pause"):
            self._touched(order.command)

    def wait(self) -> float:
        """Seconds until `play` is due to make an update."""
        return max(0.0, self._next_update - perf_counter()) if self.speed else 0.0

    def play_on(self) -> Work[None]:
        """Make the updates that are due. At full speed, that is all of them."""
        debugger, stop, speed, now = self.debugger, self.target or 0, self.speed, perf_counter()
        if speed:
            self._next_update = max(self._next_update, now - 0.2)  # a slow model is not hurried
            count = 1 + int((now - self._next_update) * speed)
            stop = min(stop, debugger.state.step + count)
            self._next_update += count / speed
        self.unsaved = True
        hit = yield from debugger.run_to(stop)
        if hit or debugger.state.step >= min(self.target or 0, debugger.timeline.end):
            encore = self.tour and not self.tour.strayed
            self.pause()
            if debugger.timeline.divergence and not hit:
                self.say(debugger.timeline.divergence.message, "error")
            elif not encore:
                self.say(hit or (yield from self._verdict()))

    def pause(self) -> None:
        if self.target is not None:
            self.target, self.racing = None, False
            self.debugger.show(playing=False)
            self.debugger.settle()
            self._recorder.reached(self.debugger.state.step)

    def save_due(self) -> float | None:
        """Seconds until the next automatic save, if there is anything to save."""
        return max(0.0, self._next_save - perf_counter()) if self.unsaved else None

    def autosave(self) -> str:
        """Says what went wrong, if anything did."""
        start = perf_counter()
        try:
            if self.unsaved:
                self._autosave.write(self.trainer)
            self.unsaved = False
            return ""
        except UserError as error:
            start -= 1  # wait longer before trying again
            return f"The run could not be saved automatically. {error}"
        finally:
            self._next_save = perf_counter() + max(SAVE_EVERY, 40 * (perf_counter() - start))

    def _play(self, stop: int, racing: bool = False) -> None:
        self.target, self.racing, self._next_update = stop, racing, perf_counter()
        self.debugger.show(playing=True)

    def _touched(self, command: str) -> None:
        self._recorder.note(command, self.debugger.state.step)
        if self.tour:
            self.tour.strayed = True

    def _verdict(self) -> Work[str]:
        debugger, timeline = self.debugger, self.debugger.timeline
        if timeline.step < timeline.end:
            return ""
        split, name = list(timeline.history.rows)[-1], debugger.dataset.task.headline
        result = metric(name, (yield from metrics_now(debugger, split))[name])
        said = [f"Done: {split} {name} {result}."]
        if (best := timeline.history.best()) not in (None, timeline.step):
            said.append(f"The best epoch ended at step {best}; B goes there.")
        # An untouched scenario's description is about this very result.
        untouched = len(debugger.runs) == 1 and not (timeline.edits or self.tour)
        problem = self.trainer.problem
        return " ".join(
            [*said, problem.scenario.description * (untouched and not problem.document.overridden)]
        )

    def _carry_out(self, request: Request, order: Do) -> Work[None]:
        name, argument = request.name, request.argument
        if name == "play":
            self._play(int(argument))
        elif name == "stop":
            yield from self._go_to_stop(argument)
        elif name == "say":
            self.pause()
            self.say(
                f"Stop {self._recorder.end_stop(argument)} is noted. `record FILE` writes the script."
            )
        elif name in ("save", "record", "screenshot"):
            self._write(name, argument, order.confirmed)
        elif name == "settings":
            self._ask(
                Ask(
                    name,
                    self.debugger.run.settings()
                    | {
                        "loss": getattr(self.debugger.learner, "loss", None),
                        "losses": self.debugger.dataset.task.losses,
                    },
                )
            )
        else:
            self._ask(Ask(name, argument))

    def _write(self, kind: str, argument: str, confirmed: bool) -> None:
        ending = {"save": ".run.json", "record": "-script.toml", "screenshot": ".svg"}[kind]
        name = argument.strip("\"'") or self.trainer.problem.name + ending
        path = Path(os.path.expanduser(name))
        if os.path.exists(path) and not (confirmed or path.resolve() in self._written):
            self._ask(Ask("confirm", (f"{path} exists. Replace it?", f"{kind} {name}")))
            return
        if kind == "save":
            self.trainer.save(path)
        elif kind == "record":
            self.pause()
            write_whole(path, self._recorder.text().encode())
        else:
            self._ask(Ask("screenshot", path))
            return
        self._written.add(path.resolve())
        self.say(f"Wrote {path}. `stepgrad replay {path}` plays it.")

    def _go_to_stop(self, argument: str) -> Work[None]:
        if not (tour := self.tour):
            raise UserError("There is no script here. `stepgrad lesson-tour` opens one.")
        # After wandering off, the way back leads first to the stop that was left.
        named = {
            "next": tour.place + 1,
            "previous": tour.place - (not tour.strayed),
            "here": tour.place,
        }
        place = max(named[argument] if argument in named else read_count(argument) - 1, 0)
        if place >= len(tour.script):
            self.say("That was the last stop. Explore freely, or press ctrl+o for the list.")
            return
        if self.unsaved:  # the user's own detour is kept as a run of its own
            if fault := self.autosave():
                self.say(fault, "error")
            self._autosave = Autosave()
        forward = place == tour.place + 1
        self.trainer.debugger = debugger = yield from tour.go(self.debugger, place)
        if forward and tour.played_from is not None:
            # The narration needed the outcome. Now that it is known, the user can watch it happen.
            end, tour.strayed = debugger.state.step, True
            yield from debugger.timeline.seek(tour.played_from)
            self._play(end)
            tour.strayed = False
