"""Carries out the UI's commands on one open scenario or run."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...engine.debugger.commands import Request, execute, parse
from ...engine.debugger.debugger import Debugger
from ...engine.debugger.findings.examination import divergence_message
from ...engine.debugger.lessons.card import Narration
from ...engine.debugger.runs import Run
from ...engine.debugger.work import Work
from ...engine.errors import UserError
from ...engine.models.plugin_ops import op_choices
from ...engine.models.unused_keys import foreign_keys
from ...scenarios.problem import Problem
from ...scenarios.trainer import Trainer
from ..source import Source
from . import sayings
from .course import REQUESTS, Course
from .keeper import Keeper, progress
from .messages import Ask, Do, Searching
from .outputs import KINDS, Outputs
from .player import Player

if TYPE_CHECKING:
    from ...scenarios.search.search import Search


class Workspace:
    def __init__(
        self,
        trainer: Trainer,
        ask: Callable[[Ask], None],
        *,
        begun: bool,
        replay: bool = False,
        path: Path | None = None,
    ) -> None:
        """`begun` is for runs from a file, at `path`, or from Python. Their script is not shown."""
        self.trainer, self._ask, self._begun = trainer, ask, begun
        self._from_python = begun and not path
        self.about = sayings.about(trainer.problem)
        # A replay holds only one of the file's runs, so it must not take that file's slot.
        self.keeper = Keeper(trainer, None if replay else path)
        self.outputs = Outputs(trainer, self.keeper, ask)
        self.player: Player | None = None  # this is set only while training is running
        self.searching: Searching | None = None  # this is set only while a model is being chosen
        self.skipping = False
        self.files: tuple[str, ...] = ()  # the files that the user has been told were read
        self.message = self.tone = ""
        self.course = Course(self, ask, begun, replay)
        if self.course.speaks_first:
            greeting = ""
        elif self.keeper.recorder.said:
            greeting = "The stops that you narrated are kept. `record` writes the script."
        else:
            greeting = "" if self.debugger.display.view == "runs" else self.about
        self.message = trainer.notice or greeting

    @property
    def debugger(self) -> Debugger:
        return self.trainer.debugger

    @property
    def narration(self) -> Narration | None:
        return self.course.study.narration(self.about)

    def search(self) -> Search | None:
        """The search for a model, if one is still to be chosen."""
        problem = self.trainer.problem
        if self._begun or problem.search or not problem.candidates():
            return None
        from ...scenarios.search.search import Search

        return Search.of(problem)

    def take_up(self, chosen: Problem) -> None:
        """The chosen model takes the place of the one that stood in for it, which never trained."""
        assert chosen.search
        debugger = self.debugger
        debugger.runs[0], debugger.candidates = Run(chosen), chosen.search.candidates
        debugger.settle()
        self.keeper = Keeper(self.trainer, None)
        self.outputs = Outputs(self.trainer, self.keeper, self._ask)
        self.about = sayings.about(chosen)
        verdict = chosen.search.candidates.verdict
        self.say(f"{verdict} {self.about.replace(f'{verdict} ', '').removesuffix(verdict)}")

    def say(self, message: str, tone: str = "") -> None:
        self.message, self.tone = message, tone

    def add(self, message: str) -> None:
        """Say this too. It goes first, where a lack of room cannot cut it off."""
        self.message = f"{message} {self.message}".strip()

    def name_new_files(self) -> None:
        files = tuple(self.trainer.access.names())
        if new := files[len(self.files) :]:
            self.add(f"Files read: {', '.join(new)}.")
            self.files = files

    def begin(self, source: Source, news: str) -> Work[None]:
        """`news` is about the work that was open before."""
        yield from self.course.begin(source)
        self.add(news)

    def parting_words(self) -> list[str]:
        """What the user should know on closing this, once it has been saved for the last time."""
        words = [*self.keeper.pruned, *filter(None, [self.course.keep_place()])]
        return words + sayings.how_to_go_on(self.trainer.problem, self.keeper, self._from_python)

    def keep_words(self, order: Do) -> None:
        """A command that was typed ahead is being dropped. If it is a `say`, it still counts."""
        with suppress(UserError):
            command, argument = parse(order.command)
            if command.name == "say":
                self._end_stop(argument)

    def do(self, order: Do) -> Work[None]:
        command, argument = parse(order.command)
        self.course.study.permit(f"{command.name} {argument}")
        debugger, player = self.debugger, self.player
        self.keeper.note_key()
        self.say("")
        if not command.passive:
            self.pause()
        if command.name == "continue" and debugger.state.step < debugger.timeline.end:
            # It runs as `play` does, at full speed, so that the panes follow it as it goes.
            self.course.study.stray()
            self.play(Player(debugger, debugger.timeline.end, racing=True))
            return
        self.trainer.access.typed(order.command)
        before, resources = progress(debugger), self.trainer.problem.data_cache.resources
        try:
            resources.is_typing = order.quiet
            reply = yield from execute(debugger, order.command)
        except BaseException as error:
            if before != progress(debugger):  # it was cut short, as a long `goto` may be
                self.course.study.stray()
                self.keeper.recorder.catch_up(debugger)
            elif player and isinstance(error, UserError):  # a faulty command changes nothing
                self.play(player)
            raise
        finally:
            resources.is_typing = False
            self.keeper.unsaved |= before != progress(debugger)
        divergence = debugger.timeline.divergence
        diverged = divergence and reply.message.startswith(divergence.message)
        self.say(reply.message, "error" if diverged else "")
        if reply.request:
            yield from self._carry_out(reply.request, order)
        elif command.name != "pause":
            self.course.study.stray()
            self.keeper.recorder.note(order.command, debugger)
        if reply.plays:
            self.play(Player(debugger, debugger.timeline.end))
        self.course.watch_goals()

    def play_on(self) -> Work[None]:
        """Make the updates that are due. At full speed, that is all of them."""
        player, timeline, scripted = (
            self.player,
            self.debugger.timeline,
            self.course.study.is_scripted,
        )
        assert player
        try:
            for share in player.make_due_updates():
                self.keeper.unsaved |= not scripted
                yield share
        except UserError as error:  # a breakpoint's condition cannot be read here
            player.hit = str(error)
        self.keeper.unsaved |= not scripted
        if player.finished:
            self.pause()
        self.course.watch_goals()
        if player.finished:
            if scripted:
                return
            if timeline.divergence and timeline.step == timeline.end:
                self.say((yield from divergence_message(self.debugger.run)), "error")
            else:
                self.say((yield from sayings.verdict(self.trainer, bool(self.course.tour))))
            self.add(player.hit)

    def pause(self) -> None:
        if not (player := self.player):
            return
        if not player.arrived:
            self.course.study.stray()  # the stop was not reached, so the next cannot build on it
        self.player = None
        self.debugger.show(playing=False)
        self.debugger.settle()
        self.keeper.recorder.catch_up(self.debugger, "next" if player.racing else "play")

    def recover(self) -> Work[None]:
        """After an unforeseen exception the last update may be half made, so it is made again."""
        self.pause()
        timeline = self.debugger.timeline
        step = timeline.step
        timeline.recover()
        try:
            yield from timeline.seek(step)
        finally:
            self.debugger.settle()
            self.keeper.recorder.catch_up(self.debugger)

    def autosave(self) -> None:
        told = self.keeper.save()
        if self.keeper.fault:
            self.say(told, "error")
        else:
            self.add(told)
        self.add(self.course.keep_place())

    def play(self, player: Player) -> None:
        self.player = player
        self.debugger.show(playing=True)

    def _carry_out(self, request: Request, order: Do) -> Work[None]:
        name, argument = request.name, request.argument
        if name == "play":
            self.course.study.stray()
            self.play(Player(self.debugger, int(argument)))
        elif name == "skip":
            self.skipping = True
        elif name in REQUESTS:
            yield from self.course.carry_out(name, argument)
        elif name == "say":
            self._end_stop(argument)
        elif name == "export":
            self.say(self.outputs.export(argument, order.confirmed))
        elif name in KINDS:
            if name == "record":
                self.pause()
            advice = sayings.about_handing_in(self.course.study.exercise)
            self.say(self.outputs.write(name, argument, order.confirmed, advice))
        elif name == "settings":
            settings, ops = self._settings_in_use(), op_choices(self.debugger.dataset)
            self._ask(Ask(name, (settings, ops, self._fixed(settings))))
        else:
            self._ask(Ask(name, argument))

    def _settings_in_use(self) -> dict[str, Any]:
        """The run's settings, without the keys that its learner never reads."""
        learner, settings = self.debugger.learner, self.debugger.run.settings()
        settings["train.loss"] = learner.loss_name  # the scenario may have left it to the task
        unread = foreign_keys(type(learner))
        return {key: value for key, value in settings.items() if key not in unread}

    def _fixed(self, settings: dict[str, Any]) -> list[str]:
        """The keys that the exercise in sight does not let a student change."""
        exercise, study = self.trainer.problem.written.exercise, self.course.study
        if not (exercise.goals and study.exercise and study.challenge is study.exercise):
            return []
        return [key for key in settings if not exercise.allows(key)]

    def _end_stop(self, narration: str) -> None:
        self.pause()
        keeper = self.keeper
        number = keeper.recorder.end_stop(narration)
        self.say(f"Stop {number} is noted. `record` writes the script.")
        keeper.unrecorded.append(narration)
        keeper.unsaved = True
        # Lost weights can be trained again, but lost words cannot, so these are saved at once.
        self.autosave()
