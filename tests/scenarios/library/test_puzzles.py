"""Every puzzle starts unsolved, can be solved in sensible ways, and resists the cheap ones."""

import pytest
from stepgrad.engine.errors import UserError
from stepgrad.scenarios import builtin, grade, load
from stepgrad.scenarios.study import puzzles
from stepgrad.scenarios.study.studying import study_of

GAP = "template add gap first=time1 second=time2"
WRONG_LABELS = dict.fromkeys([5, 9, 13, 35, 55], "elm") | dict.fromkeys([8, 16, 72, 80, 90], "oak")
# The first of each is the one that its hints lead to. Commands are parted by semicolons.
SOLUTIONS = {
    "and": ["set x1=1 x2=1 bias=-1.5", "set x1=2 x2=3 bias=-5"],
    "unless": ["set x1=1 x2=-1 bias=-0.5"],
    "vote": ["set x1=2 x2=1 x3=1 bias=-2.5"],
    "xor": [
        "set x1->h1=1 x2->h1=1 bias->h1=-0.5 x1->h2=1 x2->h2=1 bias->h2=-1.5; "
        "set h1->out=1 h2->out=-1 bias->out=-0.5"
    ],
    "circle": [
        'template add product terms=["x1^2","x2^2"]',
        'template add product terms=["x1^2+x2^2"]',
        'template add product columns=["x1","x2"]',
    ],
    "reply": [f"{GAP} log=true", f"{GAP} count=6", f"{GAP} scale=standard"],
    "restless": ["set train.rate 0.3", "set train.rate 0.1", "set train.clip 0.01"],
    "melons": ["set features.1.scale standard"],
    "frozen": ["set model.init random"],
    "six": [
        "set " + " ".join(f"bias->h{unit}=0" for unit in range(1, 6)),
        "set model.init random",
        "set model.activation tanh",
        "set model.activation leaky-relu",
    ],
    "exam": ["set model.hidden [2]", "set train.l2 0.01", "set train.epochs 10"],
    "alarm": ["set train.class_weights balanced", "threshold 0.15"],
    "loans": ["template off 3"],
    "leaves": [
        "; ".join(f"relabel {number} {label}" for number, label in WRONG_LABELS.items()),
        "drop " + " ".join(map(str, WRONG_LABELS)),
    ],
    "spiral": [
        "set model.hidden=[14] model.activation=gelu train.optimizer=adam train.rate=0.02",
        "set model.hidden=[14] train.optimizer=adam train.rate=0.03 train.batch=40",
    ],
}
LONGER = "set train.epochs 200"
NO_SOLUTIONS = {
    "and": ["set train.epochs 50", "relabel 1 1; relabel 2 1; set x2=0 x1=0 bias=1", "drop 1 2 3"],
    "xor": ["set model.activation=tanh model.init=random train.loss=logistic train.epochs=300"],
    "circle": [LONGER, "set model.hidden [6]", "set data.generator gaussians"],
    "reply": [
        GAP,
        "template add words column=message2",
        "template add similarity first=message1 second=message2",
    ],
    "restless": [LONGER, "set train.rate 10", "set train.seed 1", "load circle"],
    "melons": [LONGER, "set train.rate 0.000001", "set train.optimizer=adam train.rate=0.01"],
    "frozen": [LONGER, "set train.rate 1", "set train.optimizer adam", "set model.init 0.5"],
    "six": [LONGER, "set train.rate 1", "set train.optimizer adam"],
    "exam": ["set train.epochs 600", "set train.epochs 0", "set data.noise 0", "set data.test 0.1"],
    "alarm": [LONGER, "threshold 0.01", "set model.hidden [8]", "set data.positive fine"],
    "loans": [LONGER, "template off 1", "set train.l2 1", "set data.time unset"],
    "leaves": [LONGER, "drop 1-30", "drop 9", "set train.loss perceptron", "drop 106-149"],
    "spiral": ["set model.hidden [14]", "set train.optimizer=adam train.epochs=100"],
}
BROKEN = [n for n in puzzles.names() if "hide_findings" in builtin.path_of(n).read_text("utf-8")]


def cases(table):
    return [(f"puzzle-{name}", commands) for name, ways in table.items() for commands in ways]


class Student:
    def __init__(self, name):
        self.trainer = load(name)
        self.study = study_of(self.trainer.debugger, None)

    def solves(self, commands="", train=True):
        for command in filter(None, commands.split("; ")):
            self.trainer.do(command)
        if train:
            self.trainer.train()
        self.study.watch(self.trainer.debugger)
        return self.study.challenge.done


def test_each_has_a_solution_here():
    assert {f"puzzle-{name}" for name in SOLUTIONS} == set(puzzles.names())
    assert len(BROKEN) == 8


@pytest.mark.parametrize("name", puzzles.names())
def test_it_is_unsolved_as_given_and_its_solution_gets_full_marks(name, tmp_path):
    student, files = Student(name), [tmp_path / "given.run.json", tmp_path / "solved.run.json"]
    student.study.watch(student.trainer.debugger)
    assert not student.study.challenge.done and not student.solves()
    student.trainer.save(files[0])
    assert student.solves(SOLUTIONS[name.removeprefix("puzzle-")][0])
    assert not student.trainer.findings()
    student.trainer.save(files[1])
    given, solved = grade(name, files, jobs=1)
    assert given.mark == 0 < given.out_of
    assert (solved.mark, solved.reason) == (solved.out_of, "")


@pytest.mark.parametrize(("name", "commands"), cases({k: v[1:] for k, v in SOLUTIONS.items()}))
def test_other_sensible_solutions_pass(name, commands):
    assert Student(name).solves(commands)


@pytest.mark.parametrize(("name", "commands"), cases(NO_SOLUTIONS))
def test_cheap_ways_round_do_not(name, commands):
    assert not Student(name).solves(commands)


def test_a_lucky_step_on_the_way_is_no_solution():
    student = Student("puzzle-exam")
    assert not student.solves("goto end; goto best", train=False)
    card = student.study.challenge.card
    assert all(goal.met for goal in card.goals) and "where training ends" in card.note.text
    assert card.has_hints


@pytest.mark.parametrize("name", BROKEN)
def test_findings_wait_for_the_last_hint_and_then_their_cure_solves_it(name):
    student = Student(name)
    trainer, hints = student.trainer, student.trainer.problem.scenario.exercise.hint
    student.solves()
    for _ in hints:
        assert trainer.findings() == []
        for command in ("doctor", "cure 1", "finding 1"):
            with pytest.raises(UserError, match="until its last hint"):
                trainer.do(command)
        student.study.hint()
    assert "doctor" in student.study.challenge.card.note.text and trainer.findings()
    assert student.solves("cure 1")


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"task": ""}, "Add a `task`"),
        ({"goals": []}, "needs a goal"),
        ({"hint": ""}, "Add a `hint`"),
    ],
)
def test_a_puzzle_that_lacks_a_part_is_refused(settings, said):
    with pytest.raises(UserError, match=said):
        load("puzzle-six", settings={f"exercise.{key}": value for key, value in settings.items()})
