"""The Python API: a debugger together with its files. The command line and the UI use it too."""

from __future__ import annotations

import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..engine.arrays import Array
from ..engine.debugger.commands import Reply, execute
from ..engine.debugger.debugger import Debugger
from ..engine.debugger.quantities import quantity
from ..engine.debugger.runs import Run
from ..engine.debugger.typed import read_example
from ..engine.debugger.why import Explanation, explain
from ..engine.debugger.work import as_work, finish
from ..engine.errors import UserError
from ..engine.table import Table
from . import builtin, runfile
from .document import Document
from .exporting import weight_arrays
from .files import write_whole
from .frames import as_table, with_target
from .predicting import Predictions, Predictor
from .problem import Problem, Workshop
from .report import report
from .supplies import Function, Progress, Supplier


def load(
    source: Any,
    target: Any = None,
    *,
    settings: Mapping[str, Any] | None = None,
    templates: Mapping[str, Function] | None = None,
    progress: Progress | None = None,
) -> Trainer:
    """Open a scenario's name, a scenario, run or data file, or rows, an array or a data frame.

    `target` is a column's name, or the answers themselves. `settings` has dotted scenario keys.
    `templates` has the functions that `kind = "custom"` may name.
    """
    supplier = Supplier(Path.cwd(), templates or {}, progress)
    if is_run_file(source) and not settings:
        file = runfile.read(Path(source))
        return Trainer(file.debugger(file.workshop(supplier, Path(source))))
    return Trainer(Debugger([Run(open_problem(source, target, settings or {}, supplier))]))


def is_run_file(source: Any) -> bool:
    if not isinstance(source, str | Path) or not Path(source).is_file():
        return str(source).endswith(".run.json") if isinstance(source, str | Path) else False
    if str(source).endswith(".run.json"):
        return True
    with Path(source).open("rb") as file:  # `--save` takes any name
        start = file.read(30)
    return start.startswith(b'{"format":') and b'"versions"' in start


def open_problem(
    source: Any, target: Any, settings: Mapping[str, Any], supplier: Supplier
) -> Problem:
    workshop = Workshop(supplier)
    if not isinstance(source, str | Path):
        workshop.table = as_table(source)
        if target is not None and not isinstance(target, str):
            workshop.table, target = with_target(workshop.table, target), "target"
        document = Document("data", {"format": 1})
    elif str(source) in builtin.groups():
        document = Document.built_in(str(source))
    elif is_run_file(source):
        file = runfile.read(Path(source))
        workshop = file.workshop(supplier, Path(source))
        edited = Run(file.problem(file.run, workshop), "", file.run.memo())
        document = runfile.problem_of(edited).document.changed(edited.edited_settings())
    elif (path := Path(source)).suffix.lower() == ".toml":
        document = Document.read(path, str(source))
        supplier.folder = document.folder
    elif path.exists() or path.suffix:
        if not path.exists():
            raise UserError(f"There is no file {path}. Check the path.")
        if target is None and "data.target" not in settings:
            raise UserError(f"{path}: say which column to predict, with --target COLUMN.")
        values = {"format": 1, "title": path.name, "data": {"file": str(path.absolute())}}
        document = Document(path.stem, values)
        if path.absolute().is_relative_to(Path.cwd()):
            values["data"]["file"] = str(path.absolute().relative_to(Path.cwd()))
    else:
        document = Document.built_in(str(source))
    chosen = {} if target is None else {"data.target": target}
    return Problem(document.changed(chosen | dict(settings)), workshop)


class Trainer:
    """A run with a cursor. Everything that it reports is of the step that the cursor is on."""

    def __init__(self, debugger: Debugger) -> None:
        self.debugger = debugger
        self.seconds = 0.0  # spent on training and commands

    @property
    def problem(self) -> Problem:
        return runfile.problem_of(self.debugger.run)

    @property
    def step(self) -> int:
        return self.debugger.state.step

    def train(self) -> Trainer:
        """Train to the end, then go to the best epoch if `train.keep` asks for it."""
        self._drive(self.debugger.timeline.complete(), "Training")
        self.debugger.settle()
        return self

    def seek(self, step: int) -> Trainer:
        """Go to any step, past or future."""
        self.do(f"goto {step}")
        return self

    def do(self, command: str) -> str:
        """Run a command, such as "break train.loss < 0.1", and give what it prints."""
        reply: Reply = self._drive(execute(self.debugger, command), command)
        request = reply.request
        if request and request.name == "play":
            stopped = self._drive(self.debugger.run_to(int(request.argument)), command)
            self.debugger.settle()
            return stopped or ""
        if request and request.name == "save":
            path = Path(request.argument or f"{self.problem.name}.run.json").expanduser()
            if path.exists() and not is_run_file(path):
                raise UserError(f"{path} exists, and is not a run file. Choose another name.")
            self.save(path)
            return f"Saved {path}."
        if request and request.name in ("screenshot", "record", "say", "stop", "settings", "open"):
            raise UserError(f"`{request.name}` needs the screen. Run `stepgrad SOURCE` for it.")
        return finish(as_work(reply.output())) if reply.output else reply.message

    def value(self, name: str) -> Any:
        """Whatever `print` can show: "validation.accuracy", "x1->h1", "score 3"..."""
        return quantity(self.debugger.run, name).read(self.debugger.state)

    def report(self) -> dict[str, Any]:
        """As `stepgrad train --json` prints it."""
        return report(self.debugger.run) | {"train_seconds": self.seconds}

    def weights(self) -> dict[str, Array]:
        """Copies: `layer1.weights` is (inputs, units), and `layer1.bias` is (units,)."""
        return weight_arrays(self.debugger.network, self.debugger.state)

    def explain(self, example: int | str | Mapping[str, Any]) -> Explanation:
        """What made the prediction for an example (counted from 1), typed input, or a row."""
        debugger, dataset = self.debugger, self.debugger.dataset
        if isinstance(example, str | Mapping):
            row = (
                read_example(dataset, example)
                if isinstance(example, str)
                else Table.from_rows([example])
            )
            return explain(debugger.learner, debugger.state, dataset.pipeline.transform(row), 0)
        return explain(
            debugger.learner, debugger.state, dataset.inputs, dataset.example(str(example))
        )

    def predict(self, rows: Any) -> Predictions:
        """For a data file's path, a list of dicts, a dict of columns, an array or a data frame."""
        debugger = self.debugger
        return Predictor(debugger.learner, debugger.state, self.problem.scenario.data).predict(rows)

    def save(self, path: str | Path, private: bool = False) -> None:
        """Write a run file. It is replaced whole, or not at all."""
        write_whole(Path(path), runfile.encode(runfile.capture(self.debugger, Path(path))), private)

    def _drive(self, work: Any, what: str) -> Any:
        progress, start = self.problem.workshop.supplier.progress, time.perf_counter()
        try:
            while True:
                progress(what, int(next(work) * 1000), 1000)
        except StopIteration as stop:
            return stop.value
        finally:
            self.seconds += time.perf_counter() - start
