"""The Python API: a debugger together with its files. The command line and the UI use it too."""

from __future__ import annotations

import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..engine.arrays import Array
from ..engine.autograd import Op
from ..engine.debugger.debugger import Debugger
from ..engine.debugger.findings.examination import examine
from ..engine.debugger.findings.wording import as_json
from ..engine.debugger.quantities.lookup import quantity
from ..engine.debugger.runs import Run
from ..engine.debugger.work import T, Work, as_work
from ..engine.errors import UserError
from ..engine.models.explaining.explanation import Explanation
from .files.access import Access, Ask
from .files.paths import located
from .files.writer import RUN, Writer
from .opening import open_problem, reopen
from .parallel.blas import one_blas_thread
from .predicting import Predictions, Predictor
from .problem import Problem
from .reports.report import report
from .resources.loader import Code, Progress, ResourceLoader, with_ops
from .runs import runfile
from .runs.capturing import capture, holds_rows
from .runs.runfile import is_run_file

if TYPE_CHECKING:
    from ..engine.debugger.explain.columns.dependence import Dependence
    from ..engine.debugger.explain.columns.importance import Importance
    from ..engine.debugger.explain.pushes.influence import Influence
    from ..engine.debugger.explain.rows.slices import Slice
    from .exports.suspects import Suspect
    from .study.headless import HeadlessStudy


def load(
    source: Any,
    target: Any = None,
    *,
    settings: Mapping[str, Any] | None = None,
    templates: Code | None = None,
    ops: Iterable[Op] = (),
    progress: Progress | None = None,
    allow: Iterable[str | Path] | str | Path = (),
    ask: Ask | None = None,
    search: bool = True,
    start: Any = None,
) -> Trainer:
    """Open a scenario's name, a scenario, run or data file, or rows, an array or a data frame.

    `target` is a column's name, or the answers themselves. `settings` has dotted scenario keys.
    `templates` has the functions that `kind = "custom"` may name. `ops` may be named as an
    activation, as the loss or in a [graph].

    A table with no features gets the model that a search chooses. Without `search`, it is linear.
    `start` is a fitted scikit-learn or PyTorch model, which step 0 is to be a copy of.

    A scenario or run file reads freely only what is in its own folder. `allow` has other files and
    folders that it may read, and `ask` is called about any more.

    A run file keeps its weights where the settings allow it. Otherwise a new run starts beside the
    saved one, and `Trainer.notice` says so.
    """
    resources = ResourceLoader(
        Path.cwd(), with_ops(templates, ops), progress, access=Access(ask=ask)
    )
    resources.access.allow([allow] if isinstance(allow, str | Path) else allow)
    if start is not None:
        from .importing.starting import open_with_model

        problem, notice = open_with_model(start, source, target, settings or {}, resources)
        return Trainer(Debugger([Run(problem)]), notice)
    if is_run_file(source):
        writer = Writer()
        writer.watch(Path(source), RUN)
        return Trainer(*reopen(Path(source), target, settings or {}, resources), writer)
    problem = open_problem(source, target, settings or {}, resources, search)
    trainer = Trainer(Debugger([Run(problem)]))
    if problem.search:
        trainer.debugger.candidates = problem.search.candidates
        trainer.seconds = problem.search.seconds
    return trainer


class Trainer:
    """A run with a cursor. Everything that it reports is of the step that the cursor is on."""

    def __init__(self, debugger: Debugger, notice: str = "", writer: Writer | None = None) -> None:
        self.debugger = debugger
        self.notice = notice  # something about how it was opened that the user must be told
        self.writer = writer or Writer()
        self.seconds = 0.0  # spent on training and commands
        self._study: HeadlessStudy | None = None  # from the first `stop`, `answer` or `hint`

    @property
    def problem(self) -> Problem:
        return runfile.problem_of(self.debugger.run)

    @property
    def access(self) -> Access:
        return self.problem.data_cache.resources.access

    @property
    def step(self) -> int:
        return self.debugger.state.step

    def train(self) -> Trainer:
        """Train to the end, then go to the best epoch if `train.keep` asks for it."""
        search, timeline = self.problem.search, self.debugger.timeline
        if search and search.run and not (timeline.frontier or timeline.edits):
            # The search has trained this very run already.
            self.debugger.run.timeline = Run(self.problem, start=search.run).timeline
        else:
            self._drive(timeline.complete(), "Training")
        self.debugger.settle()
        return self

    def seek(self, step: int) -> Trainer:
        """Go to any step, past or future."""
        self.do(f"goto {step}")
        return self

    def do(self, command: str, exact: bool = True) -> str:
        """Run a command, such as "break train.loss < 0.1", and give what it prints.

        Its numbers have every digit, for a program to read, unless `exact` is false.
        """
        from ..engine.debugger.commands.playback import perform

        if self._study:
            self._study.permit(command)
        self.debugger.exact = exact
        self.access.typed(command)
        reply = self._drive(perform(self.debugger, command), command)
        request = reply.request
        if request and request.name == "save":
            path = located(request.argument or f"{self.problem.name}.run.json")
            self.save(path)
            return f"Saved {path}."
        if request and request.name == "export":
            from .exports.edited_data import export_as_typed

            return export_as_typed(self.problem, self.writer, request.argument)
        if request and request.name in ("stop", "answer", "hint"):
            from .study.headless import HeadlessStudy

            self._study = self._study or HeadlessStudy(self.debugger)
            work = self._study.carry_out(request, self.debugger)
            self.debugger, said = self._drive(work, command, moves=False)
            return said
        on_screen = ("screenshot", "record", "say", "settings", "open")
        if request and request.name in on_screen:
            raise UserError(f"`{request.name}` needs the screen. Run `stepgrad SOURCE` for it.")
        said = self._drive(as_work(reply.output()), command) if reply.output else reply.message
        news = self._study and self._study.note_command(self.debugger)
        return f"{said}\n{news}".lstrip() if news else said

    def value(self, name: str) -> Any:
        """Whatever `print` can show: "validation.accuracy", "x1->h1", "score 3"..."""
        return quantity(self.debugger.run, name).read(self.debugger.state)

    def report(self) -> dict[str, Any]:
        """Give the report that `stepgrad train --json` prints."""
        found = report(self.debugger.run)
        if self.notice:
            found["notes"].append(self.notice)
        return found | {"files": self.access.names(), "train_seconds": self.seconds}

    def findings(self, cures: bool = False) -> list[dict[str, Any]]:
        """What is wrong with the run, as in the report. `cures` trains it, and tries each cure."""
        if cures:
            self.do("doctor")
        run = self.debugger.run
        return [
            as_json(run, found) for found in self._drive(examine(run), "Examining", moves=False)
        ]

    def weights(self) -> dict[str, Array]:
        """Give copies: `layer1.weights` is (inputs, units), and `layer1.bias` is (units,)."""
        from .exports.exporting import weight_arrays

        return weight_arrays(self.debugger.learner, self.debugger.state)

    def explain(self, example: Any) -> Explanation:
        """What made the prediction for an example (counted from 1), typed input, or a row."""
        return self.predictor().explain(example)

    def influence(self, example: Any) -> Influence:
        """How each training row pushed the prediction for whatever `explain` takes."""
        from ..engine.debugger.explain.pushes.influence import influence

        _, inputs, row = self.predictor().one_row(example)
        work = influence(self.debugger.timeline, inputs, row)
        return self._drive(work, "Replaying the run", moves=False)

    def generate(
        self,
        prompt: str = "",
        count: int | None = None,
        length: int | None = None,
        temperature: float = 1.0,
        seed: int = 0,
    ) -> list[str]:
        """Samples from a next-token model. Each is the prompt, and at most `length` tokens more."""
        progress = self.problem.data_cache.resources.progress
        return self.predictor().generate(prompt, count, length, temperature, seed, progress)

    def importance(self) -> Importance:
        """For a table: how much worse the model does when each column is shuffled."""
        from ..engine.debugger.commands.columns import importance_of_columns

        return self._drive(importance_of_columns(self.debugger), "importance", moves=False)

    def dependence(self, column: str) -> Dependence:
        """For a table: the mean prediction at each of a column's values."""
        from ..engine.debugger.commands.columns import dependence_on_column

        work = dependence_on_column(self.debugger, str(column))
        return self._drive(work, "dependence", moves=False)

    def slices(self) -> list[Slice]:
        """The groups of rows on which the model does worst, beyond chance. The worst is first."""
        from ..engine.debugger.explain.rows.slices import find_slices

        return self._drive(find_slices(self.debugger), "slices", moves=False).found

    def examples(self, which: str | None = None) -> list[int]:
        """The numbers of the examples that pass a filter, or the one in force, as now sorted."""
        from ..engine.views.examples.listing import listed_rows

        return (self._drive(listed_rows(self.debugger, which), "filter", moves=False) + 1).tolist()

    def predict(self, rows: Any) -> Predictions:
        """For whatever `explain` takes, a data file's path, rows, an array or a data frame."""
        return self.predictor().predict(rows)

    def suspects(self) -> list[Suspect]:
        """Every training and validation row, the likeliest wrong label first. It trains first."""
        from ..engine.views.examples.reviewing import ranking
        from .exports.suspects import suspects_in

        found = self._drive(ranking(self.debugger), "Ranking the rows")
        return suspects_in(found, self.debugger.dataset, self.predictor().as_given)

    def predictor(self) -> Predictor:
        """The model as it is at this step. Training on does not change it."""
        return Predictor.of(self.debugger.run)

    def save(self, path: str | Path, private: bool = False, replace: bool = False) -> None:
        """Write a run file, whole or not at all.

        Without `replace`, it takes the place of nothing but a run file, and not of one that has
        changed since this trainer read or wrote it.
        """
        path = located(str(path))
        file = capture(self.debugger, path)
        self.writer.write(path, RUN, runfile.encode(file), private or holds_rows(file), replace)

    def _repr_html_(self) -> str:
        """What a notebook shows: the report and the loss curve."""
        from .reports.notebook import run_html

        return run_html(self.debugger.run, self.report())

    def export_data(self, path: str | Path, replace: bool = False) -> str:
        """Write the data with its edits, as CSV or JSON Lines, and say what was written."""
        from .exports.edited_data import write_data

        return write_data(self.problem, self.writer, located(str(path)), replace=replace)

    @one_blas_thread()
    def _drive(self, work: Work[T], what: str, moves: bool = True) -> T:
        progress, start = self.problem.data_cache.resources.progress, time.perf_counter()
        try:
            while True:
                try:
                    share = next(work)
                except KeyboardInterrupt:  # It may have come in the middle of an update.
                    if moves:
                        self.debugger.timeline.recover()
                    raise
                progress(what, int(share * 1000), 1000)
        except StopIteration as stop:
            return stop.value
        except KeyboardInterrupt:  # The trainer may yet be saved, or used again in a notebook.
            work.close()
            self.debugger.settle()
            raise
        finally:
            self.seconds += time.perf_counter() - start
