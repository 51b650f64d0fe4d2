"""A question's answer comes from the run, and the check refuses one that is badly set."""

import pytest
from stepgrad.engine.debugger.commands import execute
from stepgrad.engine.debugger.lessons.numbers import agrees, read_number
from stepgrad.engine.debugger.work import finish
from stepgrad.engine.errors import UserError
from stepgrad.scenarios import load
from stepgrad.scenarios.runs.replay import check_scenario, scenario_tour

PRODUCT = """format = 1
[graph]
inputs = { a = 3, b = %s }
nodes = [{ name = "out", op = "*", args = ["a", "b"] }]
[[script]]
"""
ASK = 'ask = "Well?"\n'


@pytest.fixture
def lesson(tmp_path):
    def write(stop, b=4):
        (tmp_path / "mine.toml").write_text(PRODUCT % b + stop)
        return load(tmp_path / "mine.toml")

    return write


def at_the_stop(trainer):
    tour = scenario_tour(trainer.problem)
    debugger = finish(tour.go(trainer.debugger, 0))
    return tour.challenge, debugger


def reply(question, typed):
    finish(question.answer(typed))
    return question.card.note.text


@pytest.mark.parametrize("b", [4, -7])
@pytest.mark.parametrize("answer", ["gradient a", "{gradient a}"])
def test_the_answer_follows_the_lesson_and_not_the_students_changes(lesson, b, answer):
    question, debugger = at_the_stop(lesson(f'{ASK}answer = "{answer}"', b))
    finish(execute(debugger, "set b 100"))
    assert str(b) not in repr(question.card)
    assert "too high" in reply(question, "100")
    assert "sign" in reply(question, str(-b))
    assert "not a number" in reply(question, "four") and not question.done
    assert reply(question, str(b)) == f"Right: {b}." and question.done


def test_looking_ahead_leaves_the_students_run_alone(lesson):
    stop = 'answer = "out"\nthen = ["set a 5"]\nwrong = [{ answer = "b", why = "Times {a}." }]'
    question, debugger = at_the_stop(lesson(ASK + stop))
    assert reply(question, "4") == 'Not "4". Times 5.'
    assert reply(question, "20") == "Right: 20."
    assert debugger.state.weights.tolist() == [3, 4]


@pytest.mark.parametrize("typed", ["2", "B"])
def test_a_choice_is_named_by_its_number_or_its_words(lesson, typed):
    choices = (
        'choices = [{ say = "a", when = "a > b", why = "Less." }, { say = "b", when = "b > a" }]'
    )
    question, _ = at_the_stop(lesson(ASK + choices))
    assert "from 1 to 2" in reply(question, "3")
    assert reply(question, "1") == 'Not "a". Less.'
    assert reply(question, typed) == "Right: b."


@pytest.mark.parametrize("typed", ["0.25", ".25", "0,25", "1/4", "1 / 4", "25 %", "+2.5E-1"])
def test_a_number_is_read_as_people_write_it(typed):
    assert read_number(typed) == 0.25


@pytest.mark.parametrize("typed", ["", "-", "nan", "1/0", "1e999", "1 2", "1.2.3"])
def test_what_is_no_number_is_refused(typed):
    with pytest.raises(UserError, match="not a number"):
        read_number(typed)


def test_how_near_is_near_enough():
    assert agrees(0.73, 0.731059, None) and not agrees(0.7, 0.731059, None)
    assert agrees(18, 18.0, None) and not agrees(18.1, 18.0, None)
    assert agrees(15, 18.0, 3) and not agrees(0, 0.004, None)


@pytest.mark.parametrize(
    ("stop", "said"),
    [
        (ASK + 'choices = [{ say = "x", when = "a > 0" }, { say = "y", when = "b > 0" }]', "2 are"),
        (ASK + 'answer = "b"\nchoices = ["5", "6"]', "0 are"),
        (ASK + 'answer = "b"\nwrong = [{ answer = 4, why = "No." }]', "listed under"),
        (ASK + 'answer = "b"\nsay = "It is {b:.1f}."', "shows the answer"),
        ('goal = "out == 12"', "met before"),
        ('goal = ["out == 20", "b == 4"]\nthen = ["set a 6"]', "does not meet"),
    ],
)
def test_the_check_fails_a_badly_set_question(lesson, stop, said):
    verdict = check_scenario(lesson(stop).debugger)
    assert not verdict.passed and said in verdict.lines[0]


@pytest.mark.parametrize(
    ("stop", "said"),
    [
        (ASK, "Nothing says what is right"),
        ("answer = 3", "Add `ask`"),
        ('hint = "Look."', "need an `ask`"),
        (ASK + 'answer = 3\ngoal = "a > 4"', "not both"),
        (ASK + 'answer = 3\nthen = ["save x"]', "cannot `save`"),
        (ASK + 'answer = "gradient c"', "No node or weight"),
        ('goal = "c > 3"', "Nothing is called"),
    ],
)
def test_a_mistake_in_writing_one_is_named_with_its_stop(lesson, stop, said):
    with pytest.raises(UserError, match=said) as caught:
        check_scenario(lesson(stop).debugger)
    assert "script.1" in str(caught.value)
