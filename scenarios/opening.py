"""From a SOURCE and the settings given with it, to something that can be trained."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from ..engine.debugger.debugger import Debugger
from ..engine.debugger.parsing.values import show_changes
from ..engine.debugger.runs import Run
from ..engine.debugger.timeline.edits import IN_PLACE
from ..engine.errors import UserError
from . import builtin
from .data.data_cache import DataCache
from .data.from_python import as_table, with_target
from .data.sources import read_standard_input
from .files.access import FILE_KEYS, STANDARD_INPUT, named_files
from .files.consent import seals_in
from .files.paths import located
from .format.document import Document
from .format.schema import FORMAT
from .problem import Problem
from .resources.loader import ResourceLoader
from .runs import runfile
from .runs.function_checks import require_same_functions
from .runs.matching import allow_matching
from .runs.saved_problem import FunctionChanged, SavedProblem

_NAME_THE_TARGET = (
    "say which column to predict, with --target COLUMN. "
    "To learn to write like a text file, give --task next-token."
)


def open_problem(
    source: Any,
    target: Any,
    settings: Mapping[str, Any],
    resources: ResourceLoader,
    search: bool = True,
) -> Problem:
    """Open any kind of SOURCE. A run file gives its scenario as it stood at the saved step.

    Without `search`, the choice of a table's model is left to the caller, where that can be done.
    """
    data_cache, has_target = DataCache(resources), target is not None or "data.target" in settings
    has_target |= settings.get("data.task") == "next-token"  # A text is its own target.
    if isinstance(source, str | Path) and isinstance(target, int):
        target = str(target)  # A number gives the column's position.
    if not isinstance(source, str | Path):
        data_cache.table = as_table(source)
        if target is not None and not isinstance(target, str):
            data_cache.table, target = with_target(data_cache.table, target), "target"
        is_graph = any(key.partition(".")[0] == "graph" for key in settings)
        document = Document("data", {"format": FORMAT}) if is_graph else _for_data("data")
    elif source == STANDARD_INPUT:
        document = _for_standard_input(has_target)
    # With a target, a folder called `emails` is the user's own, and not the built-in scenario.
    elif str(source) in builtin.groups() and not (has_target and os.path.exists(source)):
        document = Document.built_in(str(source))
    elif runfile.is_run_file(source):
        file = runfile.read(Path(source))
        data_cache = file.data_cache(resources, Path(source))
        allow_matching(file, data_cache)
        saved = file.open_runs(data_cache)[file.current]
        document = runfile.problem_of(saved).document.changed(saved.edited_settings())
    elif Path(source).suffix.lower() == ".toml":
        document = Document.read(Path(source), str(source))
        resources.folder = document.folder
        resources.access.opened(Path(source), seals_in(document.text))
    elif os.path.exists(source) or Path(source).suffix:
        document = _for_data_file(Path(source), has_target)
        resources.access.allow(named_files(document.values))
    else:
        document = Document.built_in(str(source))

    changes = _changes(target, settings, resources)
    later = {}
    if not (document.values.get("features") or changes.keys() & {"features", "features.1.kind"}):
        # The templates are to be guessed, so a change to one of them has to wait for the guess.
        # So has a change to one of a language model's layers.
        guessed = ("features.", *["model.encoder."] * _guesses_layers(document, changes))
        later = {key: changes.pop(key) for key in list(changes) if key.startswith(guessed)}
    problem = Problem(document.changed(changes), data_cache)
    typed = isinstance(source, str) and STANDARD_INPUT in (source, changes.get("data.file"))
    if typed and problem.written.data.file == STANDARD_INPUT:
        # It can be read only once, so its rows stay with the run, as those from Python do.
        data_cache.table = read_standard_input(problem.written.data)
    if any(key.startswith("model.") for key in changes):
        problem.idle_keys(changes)  # This refuses those that its kind of model does not have.
    # Changes to templates, and the stops of a script, are meant for the chosen model.
    if (search or later or problem.written.script) and problem.candidates():
        from .search.search import searched

        problem = searched(problem)
    return problem.changed(later) if later else problem


def _guesses_layers(document: Document, changes: Mapping[str, Any]) -> bool:
    def given(table: str, key: str) -> Any:
        written = document.values.get(table)  # It has not been checked yet, and may be no table.
        return changes.get(
            f"{table}.{key}", written.get(key) if isinstance(written, dict) else None
        )

    return given("data", "task") == "next-token" and given("model", "encoder") is None


def reopen(
    path: Path, target: Any, settings: Mapping[str, Any], resources: ResourceLoader
) -> tuple[Debugger, str]:
    """Open a run file, and apply settings as `set` would. The text says if a new run started."""
    file = runfile.read(path)
    data_cache = file.data_cache(resources, path)
    changes = _changes(target, settings, resources)
    if changes.get("data.file") == STANDARD_INPUT:
        raise UserError(
            "a saved run cannot take new rows from standard input. Name a file.", place=str(path)
        )
    allow_matching(file, data_cache)
    runs = file.open_runs(data_cache)
    saved = runs[file.current]
    saved.setup = old = file.problem(file.run, data_cache)
    if lasting := {key: value for key, value in changes.items() if key not in IN_PLACE}:
        new = old.changed(lasting)
        new.idle_keys(lasting)  # This refuses those that its kind of model does not have.
        # Some changes leave the saved weights valid, such as naming a data file that has moved.
        same = SavedProblem(
            new.document, data_cache, file.fitted, old.saved_hash, old.saved_sum, old.curve_rows
        )
        if _training(new) != _training(old) or not _still_fits(same, file):
            note = show_changes(changes)
            runs.append(Run(old.changed(saved.edited_settings() | changes), note))
            notice = (
                f"The saved weights do not fit a change of {', '.join(lasting)}, so a new run "
                f"starts from step 0. The saved one is kept as run {file.current + 1}."
            )
            debugger = file.resume(runs, len(runs) - 1)
            debugger.show(view="overview")
            return debugger, notice
        saved.setup = old = same
    _require_files(old, path)
    require_same_functions(old, file)
    debugger = file.resume(runs, file.current)
    if edits := {key: value for key, value in changes.items() if key in IN_PLACE}:
        from ..engine.debugger.commands.edit import change

        change(debugger, edits)
    return debugger, ""


def _still_fits(problem: SavedProblem, file: runfile.RunFile) -> bool:
    """Whether the saved weights were trained on these cells, through these functions."""
    if problem.data_hash != problem.saved_hash:
        return False
    try:
        require_same_functions(problem, file)
    except FunctionChanged:
        problem.data_cache.examples.clear()  # Their features have the saved run's names.
        return False
    return True


def _require_files(problem: Problem, run_file: Path) -> None:
    for key in FILE_KEYS:
        name = getattr(problem.written.data, key)
        if (
            name
            and name != STANDARD_INPUT
            and not os.path.exists(path := located(name, problem.document.folder))
        ):
            raise UserError(
                f"{run_file} was trained on {path}, which is not there now. Say where it is "
                f"with --set data.{key}=FILE. `stepgrad predict` and `stepgrad export` still work."
            )


def _training(problem: Problem) -> tuple[object, ...]:
    """What decides the weights, apart from the cells themselves and where they are found."""
    scenario = problem.scenario
    train = replace(scenario.train, keep=None, monitor=None)
    reading = dict.fromkeys([*FILE_KEYS, "encoding", "separator", "sheet", "header"])
    data = replace(
        scenario.data, **reading, columns=[], ignore=[], kinds={}, keep_rows=False, raw=False
    )
    return scenario.features, replace(scenario.model, threshold=None), scenario.graph, train, data


def _changes(target: Any, settings: Mapping[str, Any], resources: ResourceLoader) -> dict[str, Any]:
    changes = ({} if target is None else {"data.target": target}) | dict(settings)
    folder = resources.folder
    # A file that the user names is looked for in the current folder before the scenario's.
    for key in (f"data.{name}" for name in FILE_KEYS):
        name = changes.get(key)
        if isinstance(name, str | Path) and folder != Path.cwd() and os.path.exists(name):
            changes[key] = name if name == STANDARD_INPUT else os.path.abspath(name)
    resources.access.allow(named_files(changes), folder)
    return changes


def _for_data_file(path: Path, has_target: bool) -> Document:
    if not os.path.exists(path):
        raise UserError(f"There is no file {path}. Check the path.")
    if path.is_dir() and not has_target:
        raise UserError(
            f"{path} is a folder. If it has a subfolder of text files for each class, "
            "add --target label."
        )
    if not has_target:
        raise UserError(_NAME_THE_TARGET, place=str(path))
    name = path.absolute()
    if name.is_relative_to(Path.cwd()):
        name = name.relative_to(Path.cwd())
    file = f"./{name}" if str(name) == STANDARD_INPUT else str(name)
    whole = Path(os.path.abspath(path))  # This gives even the folder `.` a name.
    return _for_data(whole.stem, whole.name, file=file)


def _for_standard_input(has_target: bool) -> Document:
    if not has_target:
        raise UserError(_NAME_THE_TARGET, place="Standard input")
    return _for_data("stdin", "standard input", file=STANDARD_INPUT)


def _for_data(name: str, title: str = "", **data: str) -> Document:
    # data.spelling is unset by default so that stored scenarios keep their meaning. A new one is
    # free to ask for the better rule.
    return Document(name, {"format": FORMAT, "title": title, "data": data | {"spelling": "auto"}})
