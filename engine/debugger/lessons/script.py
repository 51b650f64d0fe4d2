"""A script as data. The commands are loaded only if there is one to check, as that takes time."""

from collections.abc import Sequence

from ...errors import UserError
from ...spec import Finite, Natural, NonNegative, Spec

# A script may not write files, leave, open dialogs or answer its own questions.
FOR_USERS_ONLY = (
    "save", "screenshot", "record", "say", "quit", "stop", "settings", "help", "open",
    "answer", "hint",
)  # fmt: skip
MOST_CHOICES = 9  # Each is chosen with one digit.


class Choice(Spec, frozen=True, kw_only=True):
    say: str
    when: str = ""  # the condition that makes it the right one
    why: str = ""  # what is said to whoever chooses it


class Mistake(Spec, frozen=True, kw_only=True):
    """A wrong answer that the lesson foresees."""

    answer: Finite | str
    why: str


class ScriptStop(Spec, frozen=True, kw_only=True):
    """One `[[script]]` table."""

    after: Natural | None = None  # the stop that it carries on from, if not the one before it
    say: str = ""
    do: list[str] = []
    expect: list[str] = []  # conditions for `replay --check` to test here
    ask: str = ""  # a question, or the goal in words
    answer: Finite | str | None = None  # the name of the value that answers it
    within: NonNegative | None = None  # how far off a number may be
    choices: list[Choice | str] = []
    wrong: list[Mistake] = []
    goal: str | list[str] = []  # conditions for the student to bring about
    hint: str | list[str] = []
    then: list[str] = []  # commands, run out of sight, that lead to the answer or meet the goal

    @property
    def listens(self) -> bool:
        return bool(self.ask or self.goal)

    @property
    def offered(self) -> list[Choice]:
        return [Choice(say=each) if isinstance(each, str) else each for each in self.choices]

    @property
    def goals(self) -> list[str]:
        return listed(self.goal)

    @property
    def hints(self) -> list[str]:
        return listed(self.hint)


def listed(texts: str | Sequence[str]) -> list[str]:
    """One text may be written with no brackets round it."""
    return list(filter(None, [texts] if isinstance(texts, str) else texts))


def literal(text: str) -> str:
    """Narration that says exactly this, with no braces taken for blanks."""
    return text.replace("{", "{{").replace("}", "}}")


def route(script: Sequence[ScriptStop], index: int) -> list[int]:
    """The indices of the stops whose commands lead to a stop, ending with its own."""
    indices = []
    while index >= 0:
        indices.append(index)
        after = script[index].after
        index = (index if after is None else after) - 1
    return indices[::-1]


def check_script(script: Sequence[ScriptStop]) -> None:
    """Refuse mistyped commands, and those that a script may not give, before any is run."""
    for number, stop in enumerate(script, 1):
        from ..commands import parse

        if stop.after is not None and stop.after >= number:
            raise UserError(
                "give an earlier stop, or 0 for a fresh start.", key=f"script.{number}.after"
            )
        if fault := _fault_in_question(stop):
            raise UserError(fault, key=f"script.{number}")
        for line in (*stop.do, *stop.then):
            try:
                if (name := parse(line)[0].name) in FOR_USERS_ONLY:
                    raise UserError(f"A script cannot `{name}`. Remove that command.")
            except UserError as error:
                raise UserError(str(error), key=f"script.{number}") from None


def _fault_in_question(stop: ScriptStop) -> str:
    choices, has_answer = stop.offered, stop.answer is not None
    answerable = has_answer or bool(choices)
    if stop.goal and answerable:
        return "A stop has a `goal` or an `answer`, not both. Make it two stops."
    if answerable and not stop.ask:
        return "Add `ask`, with the question that this answers."
    if stop.ask and not (stop.goal or has_answer or any(choice.when for choice in choices)):
        return "Nothing says what is right. Add an `answer`, a `goal`, or `choices` with `when`."
    if (stop.hint or stop.then) and not stop.listens:
        return "`hint` and `then` need an `ask` or a `goal`."
    if (stop.wrong or stop.within is not None) and (choices or not has_answer):
        return "`wrong` and `within` are for an `answer` that is typed. A choice has its `why`."
    if choices and not 2 <= len(choices) <= MOST_CHOICES:
        return f"Give from 2 to {MOST_CHOICES} choices."
    if len({choice.say.strip().casefold() for choice in choices} - {""}) < len(choices):
        return "Give each choice words of its own."
    return ""
