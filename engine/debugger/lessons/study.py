"""What a student has open: a script, an exercise's goals, both, or the drill."""

from ...errors import UserError
from ..debugger import Debugger
from ..parsing.values import read_count
from ..work import Work
from .card import HAND_IN, Narration
from .drill import Drill
from .goals import Goals
from .puzzle import Puzzle
from .questions import Question
from .tour import Tour


class Study:
    def __init__(self, title: str, tour: Tour | None, exercise: Goals | None) -> None:
        self.title, self.tour, self.exercise = title, tour, exercise
        self.drill: Drill | None = None

    def permit(self, command: str) -> None:
        """Refuse a command that would give away what the student is asked for."""
        if self.drill:
            self.drill.permit(command)
        if isinstance(self.exercise, Puzzle):
            self.exercise.permit(command)

    @property
    def challenge(self) -> Question | Goals | None:
        """An exercise's goals wait for the end of its script, if it has one."""
        tour = self.tour
        if tour and (tour.challenge or tour.index + 1 < len(tour.script)):
            return tour.challenge
        return self.exercise

    def narration(self, about: str = "") -> Narration | None:
        """`about` is said until the first stop is reached."""
        if self.drill:
            return self.drill.narration
        if isinstance(self.exercise, Puzzle) and not self.tour:
            return self.exercise.narration(self.title)
        card = challenge.card if (challenge := self.challenge) else None
        if not (tour := self.tour):
            keys = (HAND_IN,) if card and card.done else ()
            return card and Narration(self.title, "", 0, 0, False, card, keys)
        begun = tour.index >= 0
        text, strayed = tour.narration if begun else about, tour.strayed and begun
        return Narration(self.title, text, tour.index + 1, len(tour.script), strayed, card)

    def stop_named(self, argument: str) -> int | None:
        """The index of the stop that `stop ARGUMENT` means, or None if it is past the last."""
        if not (tour := self.tour):
            raise UserError("There is no script here. `stepgrad lesson-tour` opens one.")
        # After wandering off, the way back leads first to the stop that was left.
        back = tour.index if tour.strayed else tour.index - 1
        named = {"next": tour.index + 1, "previous": back, "here": tour.index}
        index = max(named[argument] if argument in named else read_count(argument) - 1, 0)
        return index if index < len(tour.script) else None

    def stray(self) -> None:
        """Note that the user has left the lesson's path."""
        if self.tour:
            self.tour.strayed = True

    @property
    def is_scripted(self) -> bool:
        """Whether the run is just as the script left it."""
        return self.tour is not None and not self.tour.strayed

    def answer(self, typed: str) -> Work[None]:
        if isinstance(challenge := self.drill or self.challenge, Goals):
            raise UserError("A goal takes no answer. Change the run until it is met.")
        if not challenge:
            raise UserError(f"There is no question here. {self._where_one_is}")
        yield from challenge.answer(typed)

    def hint(self) -> None:
        if not (challenge := self.drill or self.challenge):
            raise UserError(f"There is no question or goal here to hint at. {self._where_one_is}")
        challenge.hint()

    def watch(self, debugger: Debugger, hurried: bool = False) -> bool:
        """Test the goals in sight. Says whether a stop's challenge has just been solved."""
        tour, challenge = self.tour, self.challenge
        # What the script itself plays is not the student's doing.
        if isinstance(challenge, Goals) and (challenge is self.exercise or not self.is_scripted):
            challenge.watch(debugger, hurried)
        if tour and tour.challenge and tour.challenge.done and tour.index + 1 not in tour.solved:
            tour.solved.add(tour.index + 1)
            return True
        return False

    @property
    def _where_one_is(self) -> str:
        tour = self.tour
        later = enumerate(tour.script[tour.index + 1 :], tour.index + 2) if tour else ()
        number = next((number for number, stop in later if stop.listens), None)
        return f"`stop {number}` has one." if number else "`stepgrad lesson-tour` has some."
