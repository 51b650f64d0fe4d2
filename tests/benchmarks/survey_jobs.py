"""Times every command, pane and Python call on one input, and prints the times as JSON.

survey.py runs this in the input's folder, with this checkout or with an earlier commit. A job that
the model or that commit refuses is left out.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import csv
import json
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from time import process_time

import numpy as np
import stepgrad.scenarios as api
from stepgrad.scenarios import UserError

PATIENCE = 3.0  # seconds after which a command or a pane is stopped, as a key would stop it
# In this order, since some need the ones before. WEIGHT and OTHER are weights, and ROW is an input.
LOOKING = [
    "next", "epoch", "play 5", "pause", "speed faster", "goto end", "back", "reverse-epoch",
    "step 3", "reverse-step", "break train.loss < 0.6", "reverse-continue", "continue", "delete",
    "goto best", "print validation.loss", "why 7", "try ROW", "try", "plot hinge", "bowl WEIGHT",
    "contour WEIGHT | OTHER", "importance", "dependence", "blame WEIGHT", "influence 7",
    "generate", "temperature 0.5", "probabilities", "tokens", "attention", "head 2", "token 2",
    "silence", "silence off", "embeddings", "curve f1", "curve mae", "confusion", "roc",
    "calibration", "fit", "residuals", "threshold best", "threshold unset", "list 20", "slices",
    "sort loss", "sort text", "filter mistakes", "filter love", "filter x1 > 0", "filter all",
    "sort row", "select 9", "features ing", "features", "view weights", "show next", "focus next",
    "zoom", "zoom off", "toggle log", "unit 2", "suspects", "review drop", "review undo",
    "candidates", "skip", "help", "save survey.run.json",
]  # fmt: skip
CHANGING = [
    "doctor", "finding 1", "cure 1", "run 1", "relabel 3 LABEL", "drop 5", "add ROW -> LABEL",
    "move 2 ROW", "export edited.csv", "undo", "compare 1", "run 1", "set train.rate 0.01",
    "template off 2", "run 1", "ablate", "load first",
]  # fmt: skip
# These take no data of the user's, or need the screen. screen.py times those that have keys.
ELSEWHERE = {
    "tweak", "keep", "slide", "screenshot", "say", "record", "stop", "answer", "hint", "settings",
    "theme", "open", "quit",
}  # fmt: skip
CALLS = {
    "seek": lambda run, row: run.seek(run.step // 2),
    "train": lambda run, row: run.train(),
    "do": lambda run, row: run.do("print step"),
    "value": lambda run, row: run.value("train.loss"),
    "report": lambda run, row: run.report(),
    "findings": lambda run, row: run.findings(),
    "weights": lambda run, row: run.weights(),
    "explain": lambda run, row: run.explain(row),
    "influence": lambda run, row: run.influence(11),
    "generate": lambda run, row: run.generate(seed=1),
    "importance": lambda run, row: run.importance(),
    "dependence": lambda run, row: run.dependence("x2"),
    "slices": lambda run, row: run.slices(),
    "examples": lambda run, row: run.examples("mistakes"),
    "suspects": lambda run, row: run.suspects(),
    "predictor": lambda run, row: run.predictor(),
    "predict": lambda run, row: run.predict("data.csv" if Path("data.csv").exists() else row),
    "save": lambda run, row: run.save("survey.run.json"),
    "export_data": lambda run, row: run.export_data("exported.csv", replace=True),
    "load_model": lambda run, row: api.load_model("survey.run.json"),
    "load": lambda run, row: api.load("survey.run.json").step,
    "sweep": lambda run, row: api.sweep(run, {"train.seed": [1, 2]}, ThreadPoolExecutor(1)),
    "cross_validate": lambda run, row: api.cross_validate(run, 2, ThreadPoolExecutor(1)),
    "cross_predict": lambda run, row: api.cross_predict(run, 2, ThreadPoolExecutor(1)),
}
found = {}  # for each job, its milliseconds and its longest stretch with no yield


def timed(name, job, *arguments):
    start = process_time()
    result = job(*arguments)
    found[name] = 1000 * (process_time() - start), None
    return result


class Stopwatch:
    """Notes each yield of a job, and stops one that goes on for too long."""

    name = marks = None

    def mark(self, what, *_):
        if what == self.name:  # Reading and extracting report progress too, but take no key.
            self.marks.append(process_time())
            if self.marks[-1] > self.marks[0] + PATIENCE:
                raise KeyboardInterrupt

    def time(self, title, name, job, *arguments):
        self.name, self.marks = name, [process_time()]
        with suppress(UserError):
            with suppress(KeyboardInterrupt):
                job(*arguments)
            waits = np.diff([*self.marks, process_time()])
            found.setdefault(title, (1000 * waits.sum(), 1000 * waits.max()))
        self.name = None


def time_panes(run, watch):
    from stepgrad.engine.debugger.work import as_work
    from stepgrad.engine.views import catalog, layout

    def fill(name):
        for _ in as_work(catalog.PANES[name].content(run.debugger)):
            watch.mark(name)

    for name in layout.panes(run.debugger):
        run.do("back")
        watch.time(f"pane {name}", name, fill, name)


def settings_for(kind):
    """Every version gets the same model, so that their times can be compared."""
    if kind == "language":
        return {"data.task": "next-token", "train.epochs": 1}
    settings = {"train.optimizer": "adagrad", "train.rate": 0.1, "train.batch": 32}
    features = [
        {"kind": "words", "column": "text", "n": [1, 2]},
        {"kind": "surface", "column": "text"},
    ]
    if kind not in ("text", "long"):
        with open("data.csv") as file:
            numbers = re.findall(r"x\d+", file.readline())
        features = [
            {"kind": "number", "columns": numbers, "scale": "standard"},
            {"kind": "category", "columns": ["shop"]},
        ]
        settings["model.hidden"] = [32]
    return settings | {"data.target": "y", "features": features, "train.epochs": 3}


def words_for(kind):
    """What stands for the capitals in a command."""
    if kind == "language":
        return {"ROW": "to be"}
    with open("data.csv", encoding="utf-8", newline="") as file:
        row = next(csv.DictReader(file))
    label = row.pop("y")
    if "text" in row:
        return {"ROW": "so good", "LABEL": label, "WEIGHT": "text:the", "OTHER": "text:a"}
    return {"ROW": ", ".join(row.values()), "LABEL": label, "WEIGHT": "x1->h1", "OTHER": "x2->h1"}


def survey(kind):
    is_language, words, watch = kind == "language", words_for(kind), Stopwatch()
    source, settings = "data.txt" if is_language else "data.csv", settings_for(kind)
    run = timed("load(file)", lambda: api.load(source, settings=settings, progress=watch.mark))
    skipped = TRAINING if is_language else ()

    def command(line):
        if line.split()[0] not in skipped:
            filled = re.sub("|".join(words), lambda word: words[word[0]], line)
            watch.time(f"`{line}`", filled, run.do, filled)

    run.do("view overview")  # This imports the commands and the panes.
    for line in LOOKING:
        command(line)
    run.do("goto 60" if is_language else "goto end")
    if Path(api.__file__).parents[1].joinpath("engine", "views").is_dir():  # not the first release
        time_panes(run, watch)
    for name, call in CALLS.items():
        if (hasattr(run, name) or hasattr(api, name)) and name not in skipped:
            with suppress(UserError):
                timed(f"{name}()", call, run, words["ROW"])
    for line in CHANGING:
        command(line)


# A language model takes minutes to train, which language.py times.
TRAINING = {
    "epoch", "goto", "continue", "reverse-epoch", "train", "sweep", "cross_validate",
    "cross_predict", "suspects",
}  # fmt: skip


def survey_templates(rows):
    sys.path.insert(0, str(Path(__file__).parents[1] / "engine" / "features"))
    from inputs import messages
    from stepgrad.engine.data.table import Table
    from stepgrad.engine.features.template import Training
    from test_templates import CASES, RESOURCES, build

    columns = messages(rows)
    training = Training(np.arange(rows), np.array(columns["y"]))
    for case in CASES.keys() - {"tags", "arcs"}:  # Those would time spaCy.
        timed(f"template {case}", build(case).fit, Table(columns), training, RESOURCES)


def survey_estimators(rows):
    from sklearn.linear_model import LogisticRegression
    from stepgrad.scenarios.estimators import StepgradClassifier, StepgradRegressor

    x = np.random.default_rng(0).normal(size=(rows, 30))
    y = x[:, :5].sum(1) + np.random.default_rng(1).normal(size=rows)
    for model, answers in (StepgradClassifier(()), y > 0), (StepgradRegressor(()), y):
        timed(f"{type(model).__name__}.fit", model.fit, x, answers)
        timed(f"{type(model).__name__}.predict", model.predict, x)
    start = LogisticRegression().fit(x, y > 0)
    timed("load(start=...)", lambda: api.load(x, y > 0, start=start))


if __name__ == "__main__":
    kind, size = sys.argv[1:]
    others = {"templates": survey_templates, "estimators": survey_estimators}
    with np.errstate(all="ignore"):
        others[kind](int(size)) if kind in others else survey(kind)
    print(json.dumps(found))
