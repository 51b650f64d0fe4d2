"""A scenario made ready to train: its rows read and split, its features made, its model built."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from copy import copy, deepcopy
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import msgspec

from ..engine.data.row_edits import RowEdits
from ..engine.debugger.work import Work, finish
from ..engine.errors import UserError
from ..engine.features.template import Fitted, Template
from ..engine.models.catalog import learner_of
from ..engine.models.expression import ExpressionLearner
from ..engine.models.learner import Learner
from ..engine.models.unused_keys import foreign_keys, unused_keys
from .data.data_cache import DataCache, DataGuess, Examples
from .data.edits.edit_notes import edit_notes
from .data.edits.editing import edited_dataset
from .data.edits.stale_edits import has_stale_edits
from .data.featurizing import placeholder_dataset
from .data.given import Form, form_of
from .data.hashing import NO_DATA_HASH, hash_data
from .data.joined_labels import require_single_labels
from .data.raw_data import RawData
from .data.targets import target_notes
from .files.access import STANDARD_INPUT
from .format.candidate import CANDIDATES, Candidate
from .format.document import Document
from .format.op_names import check_op_names
from .format.schema import Data, Scenario

if TYPE_CHECKING:
    from .guess import Guess
    from .search.outcome import Outcome


class Problem:
    """What the engine calls a Setup. Nothing slow is done until it is needed.

    `written` is the scenario as its author gave it, and `scenario` is the same with the guesses.
    """

    def __init__(
        self,
        document: Document,
        data_cache: DataCache,
        fitted: Sequence[Fitted] | None = None,
        data_hash: str | None = None,
    ) -> None:
        """A run file gives its `fitted` features, and the `data_hash` that its data must have."""
        self.document, self.data_cache = document, data_cache
        self.written = document.scenario()
        check_op_names(document, data_cache.resources.ops)
        self._fitted, self.saved_hash = fitted, data_hash
        self._data_hash = ""
        self.search: Outcome | None = None  # of the search that chose its model

    @property
    def name(self) -> str:
        """`save` makes a file's name of this, so a scene or a run file may put no path in it."""
        return re.sub(r"[/\\:]|^~", "-", self.document.name)

    @property
    def view(self) -> str:
        return self.written.view

    @property
    def templates(self) -> Sequence[Template]:
        return self.scenario.features

    @property
    def guesses_features(self) -> bool:
        return not (self.written.features or self.written.graph)

    @property
    def is_puzzle(self) -> bool:
        return bool(self.written.exercise.task)

    @property
    def hides_findings(self) -> bool:
        return self.written.exercise.hide_findings and not self.data_cache.findings_shown

    def allows(self, key: str) -> bool:
        exercise = self.written.exercise
        return not exercise.goals or exercise.allows(key)

    def show_findings(self) -> None:
        self.data_cache.findings_shown = True

    @cached_property
    def resolved(self) -> Document:
        """The document with every guess written out, so that a saved run never guesses again."""
        values, written = dict(self.document.values), self.written
        train = values.get("train", {})
        if guess := self._suited_guess:
            foreign = foreign_keys(self._kind)
            kept = {k: value for k, value in guess.train.items() if f"train.{k}" not in foreign}
            task = {"task": self.examples.task.__struct_config__.tag}
            values["data"] = task | self._read[1].keys | guess.data | values.get("data", {})
            values.pop("candidate", None)  # All that it stands for is written out.
            values["features"] = msgspec.to_builtins(guess.features)
            model = {k: value for k, value in guess.model.items() if f"model.{k}" not in foreign}
            values["model"] = model | values.get("model", {})
            values["train"] = train = kept | train
        # Keep what reading found out, such as the encoding, which a saved run has already. A fault
        # in the data is passed over here, and is reported when the data is needed.
        is_read = written.data.file or self.data_cache.table is not None
        if is_read and not self.saved_hash:
            with suppress(UserError):
                values["data"] = values.get("data", {}) | self.examples.raw_data.settled
                if self.examples.raw_data.task and self.data_cache.table is not None:
                    # The frame declared its target a category, which the saved rows will not show.
                    values["data"] = {"task": self.examples.raw_data.task} | values["data"]
        if written.train.optimizer in ("adam", "adamw", "momentum"):
            values["train"] = {"rate": 0.01} | train  # Their steps are longer than SGD's.
        return replace(self.document, values=msgspec.to_builtins(values))

    @cached_property
    def scenario(self) -> Scenario:
        return self.resolved.scenario()

    @property
    def examples(self) -> Examples:
        return self._read[0]

    @cached_property
    def _read(self) -> tuple[Examples, DataGuess]:
        """Only a scenario with no features has its split guessed, so stored ones keep theirs."""
        data, data_cache, guessed = self.written.data, self.data_cache, DataGuess({}, [])
        try:
            if not self.written.features:
                spelling = {} if data.is_chat else {"spelling": data.spelling or "auto"}
                data = msgspec.structs.replace(data, **spelling)
                raw_data = self._raw_data(data)
                guessed = data_cache.guess_data(raw_data, data)
                data = msgspec.structs.replace(data, **guessed.keys)
                guessed = replace(guessed, keys=spelling | guessed.keys)
            else:
                raw_data = self._raw_data(data)
                # Reading may spread a column over several. A template that wants it gets it whole.
                named = (t.reads() or raw_data.replaced for t in self.written.features)
                if any(name in raw_data.replaced for names in named for name in names):
                    data = msgspec.structs.replace(data, raw=True)
            examples = data_cache.prepare(data)
            if not (self.written.features or data.raw):
                require_single_labels(examples.raw_data.table, examples.task, examples.labels)
            return examples, guessed
        except UserError as error:
            raise self.document.locate(error) from None

    @cached_property
    def form(self) -> Form:
        """What an array must look like to be predicted for."""
        data, dataset = self.scenario.data, self.learner.dataset
        if self.scenario.graph:
            return Form()
        is_given = data.file == STANDARD_INPUT or not data.sources
        given = self.data_cache.table if is_given else None
        target = data.target or self.examples.raw_data.target
        return form_of(dataset.table, given, target, dataset.pipeline.reads)

    def _raw_data(self, data: Data) -> RawData:
        raw_data = self.data_cache.raw_data(data)
        if data.rows is not None:  # A message about a row should name the file that it is in.
            raw_data.table.source = self.document.place(["data", "rows"])
        return raw_data

    @cached_property
    def learner(self) -> Learner:
        scenario, resources = self.scenario, self.data_cache.resources
        try:
            if scenario.graph:
                if scenario.features or scenario.data != Data():
                    raise UserError("it takes the place of [data] and [[features]].", key="graph")
                return ExpressionLearner(
                    placeholder_dataset(resources), scenario.graph, scenario.train
                )
            if self.saved_hash and self.saved_hash != self.data_hash:
                raise UserError(
                    f"{self.examples.raw_data.table.source} has changed since this run was saved. "
                    "Put the old data back, or start a new run with --set data.file=FILE. "
                    "`stepgrad predict` and `stepgrad export` still work."
                )
            dataset = edited_dataset(self.examples, scenario, resources, self._fitted)
            learner = self._kind(dataset, scenario.model, scenario.train)
            if isinstance(scenario.model.init, list):
                learner.start()  # A fault in written-out weights shows here, where it gets a line.
            return learner
        except UserError as error:
            raise self.document.locate(error) from None

    @property
    def _kind(self) -> type[Learner]:
        return ExpressionLearner if self.written.graph else learner_of(self.written.model.kind)

    def replayed(self, share: float) -> None:
        self.data_cache.resources.progress("Replaying the run", int(share * 1000), 1000)

    def idle_keys(self, given: Iterable[str]) -> list[str]:
        """A note on each of these keys that has no effect.

        A key of another kind of model is refused outright, since the user has just asked for it.
        One that only stands in a file is let be, so that the file can be tried with either kind.
        """
        keys = [".".join(key.split(".")[:2]) for key in given]
        foreign = foreign_keys(self._kind)
        for key in filter(self._is_written, keys):
            if key in foreign and key.startswith("model."):
                raise UserError(f"{foreign[key]}. Leave it out, or change model.kind.", key=key)
        return self._unused(keys)

    def _is_written(self, key: str) -> bool:
        table, _, name = key.partition(".")
        return name in self.document.values.get(table, ())

    def _unused(self, keys: Collection[str] | None = None) -> list[str]:
        by_reason: dict[str, list[str]] = {}
        for key, reason in unused_keys(
            self._kind, self.scenario.model, self.scenario.train
        ).items():
            if self._is_written(key) and (keys is None or key in keys):
                by_reason.setdefault(reason, []).append(key)
        if self.written.candidate and not self._guess and (keys is None or "candidate" in keys):
            by_reason["the features are written out, so nothing is guessed"] = ["candidate"]
        return [f"Not used: {', '.join(keys)}; {reason}." for reason, keys in by_reason.items()]

    @property
    def data_hash(self) -> str:
        return finish(self.hashing())

    def hashing(self) -> Work[str]:
        """The same, in slices. It is kept, so that a save can have it made beforehand."""
        if self.scenario.graph:
            return NO_DATA_HASH
        self._data_hash = self._data_hash or (yield from hash_data(self.examples, self.templates))
        return self._data_hash

    @cached_property
    def notes(self) -> list[str]:
        """What was assumed, merged or passed over, for the user to see."""
        if self.scenario.graph:
            return self._unused()
        raw_data, pipeline = self.examples.raw_data, self.learner.dataset.pipeline
        notes = edit_notes(self.learner.dataset) + self.assumptions
        notes += pipeline.notes(raw_data.table, raw_data.parts)
        return notes + self._ignored_in_vain() + self._unused()

    def _ignored_in_vain(self) -> list[str]:
        """Someone who lists a leak in data.ignore would otherwise believe that it is gone."""
        table, reads = self.examples.raw_data.table, self.learner.dataset.pipeline.reads
        read = {table.resolve(name) for name in reads if table.has(name)}
        return [
            f"The model still reads {name}: data.ignore affects only guessed features."
            for name in self.written.data.ignore
            if table.has(name) and table.resolve(name) in read
        ]

    @property
    def assumptions(self) -> list[str]:
        """The notes on the data and the guesses, which need no feature to be made."""
        if self.scenario.graph:
            return []
        examples, notes = self.examples, list(self.examples.raw_data.table.notes)
        data = self.written.data
        if not data.generator and (data.size, data.noise) != (Data().size, Data().noise):
            notes.append("data.size and data.noise were not used: only a generator has them.")
        notes += target_notes(examples.raw_data, self.scenario.data, examples.task)
        if examples.skipped:
            rows = "row" if examples.skipped == 1 else "rows"
            notes.append(f"Skipped {examples.skipped} {rows} with no target.")
        guess = self._suited_guess
        choice = [self.search.candidates.verdict] if self.search else []
        notes += self._read[1].notes + choice
        return [*guess.leaks, *notes, *guess.notes] if guess else notes

    @property
    def credit(self) -> str:
        return "" if self.scenario.graph else self.examples.raw_data.credit

    def settings(self) -> dict[str, Any]:
        """Every setting by its dotted key, with the defaults filled in."""
        scenario = self.scenario
        tables: dict[str, Any] = {"train": scenario.train}
        if not scenario.graph:
            tables = {"model": scenario.model, **tables, "data": scenario.data}
            tables |= {f"features.{n}": t for n, t in enumerate(scenario.features, 1)}
        found = self.pinned()
        found |= {f"features.{n}.kind": t.kind for n, t in enumerate(scenario.features, 1)}
        for name, table in tables.items():
            fields = msgspec.structs.asdict(table).items()
            found |= {f"{name}.{k}": msgspec.to_builtins(v) for k, v in fields if k != "rows"}
        return found

    def changed(self, changes: Mapping[str, Any]) -> Problem:
        # Guesses are made afresh for the new settings, unless the change is to one of them.
        edits_layer = any(key.startswith("model.encoder.") for key in changes)
        edits_guess = any(key.startswith("features.") for key in changes) or (
            edits_layer and self.scenario.model.encoder != self.written.model.encoder
        )
        document = self.resolved if edits_guess else self.document
        problem = Problem(document.changed(changes), self.data_cache)
        return problem.changed(RowEdits().settings()) if has_stale_edits(self, problem) else problem

    def written_out(self) -> Problem:
        return Problem(self.resolved, self.data_cache)

    def other(self, name: str) -> Problem:
        """The problem of a scene or of a built-in scenario, for the command `load`."""
        scenes = self.written.scenes
        if name in scenes:
            label = f"{self.document.label}, scene {name}"
            document = Document(name, deepcopy(scenes[name]), self.document.folder, label)
        else:
            document = Document.built_in(name)
        values = document.values | {"scenes": scenes}
        return Problem(replace(document, values=values), self.data_cache)

    def with_threshold(self, threshold: Any) -> Problem:
        """Unlike `changed`, this keeps all that has been worked out, since none of it differs."""
        other, change = copy(self), {"model.threshold": threshold}
        other.document = self.document.changed(change)
        other.resolved = self.resolved.changed(change)
        other.written, other.scenario = other.document.scenario(), other.resolved.scenario()
        other.learner = self.learner.with_threshold(other.scenario.model.threshold)
        return other

    def candidates(self) -> list[Candidate]:
        """The kinds of model that a search should choose among, the simplest first."""
        values, options = self.document.values, self._guess and self._guess.options
        # A whole class must start from one model, and a search's choice varies with the settings.
        if self.written.candidate or self.written.exercise.goals or not options:
            return []
        return options.candidates(values.get("model", {}), values.get("data", {}))

    def pinned(self) -> dict[str, Any]:
        """The setting that gives this same model with no search, if its model is a candidate."""
        return {"candidate": self.written.candidate} if self.written.candidate else {}

    def as_candidate(self, candidate: Candidate) -> Problem:
        """`changed` keeps the candidate, so a variant differs only by what was changed."""
        values = self.document.values | {"candidate": candidate.name}
        return Problem(replace(self.document, values=values), self.data_cache)

    @cached_property
    def _suited_guess(self) -> Guess | None:
        if not self._guess:
            return None
        candidate = CANDIDATES[self.written.candidate or "linear"]
        return self._guess.suited_to(candidate, self.document.values)

    @cached_property
    def _guess(self) -> Guess | None:
        if not self.guesses_features:
            return None
        from .guess import guess, guess_for_chat, guess_for_text

        (examples, guessed), raw_data = self._read, self.examples.raw_data
        if raw_data.links is not None:
            return guess_for_chat()
        data = msgspec.structs.replace(self.written.data, **guessed.keys, **raw_data.settled)
        if examples.task.per_token:
            return guess_for_text(raw_data, examples.splits["train"], data)
        if (key := repr([data.ignore, data.kinds])) not in examples.guesses:
            task = "classify" if examples.task.chooses else "regress"
            target = data.target or raw_data.target
            examples.guesses[key] = guess(
                raw_data.table, target, examples.splits, task, data, raw_data.categories
            )
        return examples.guesses[key]
