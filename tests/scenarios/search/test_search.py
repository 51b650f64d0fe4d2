import multiprocessing

import numpy as np
import pytest
from search_tables import checks, curves, growth, line, table, write
from stepgrad.engine.errors import UserError
from stepgrad.scenarios import load, load_model
from stepgrad.scenarios.format.writing import scenario_text
from stepgrad.scenarios.guess import candidates
from stepgrad.scenarios.search import search, trying
from stepgrad.scenarios.sweeps.sweeps import cross_validate

QUICK = {"train.epochs": 15}


@pytest.fixture(autouse=True)
def searching(monkeypatch):
    monkeypatch.setattr(candidates, "FEWEST_ROWS", 80)


@pytest.fixture
def no_search(monkeypatch):
    def forbid():
        monkeypatch.setattr(search.Search, "run", lambda *_: pytest.fail("It searched."))

    return forbid


def kept(trainer):
    return next(each["name"] for each in trainer.report()["candidates"] if each["kept"])


@pytest.mark.parametrize(
    ("rule", "name", "metric", "least"),
    [
        (line, "linear", "r2", 0.8),
        (curves, "linear with buckets", "r2", 0.7),
        (checks, "network", "accuracy", 0.92),
        (growth, "linear, log target", "r2", 0.98),
    ],
)
def test_the_simplest_model_that_suits_is_kept(rule, name, metric, least):
    trainer = load(table(rule), "y").train()
    assert kept(trainer) == name or (name == "network" and name in kept(trainer))
    assert trainer.report()["test"][metric] > least


def test_clearly_worse_means_by_a_standard_error_of_the_paired_gap():
    """With one row in each group, the jackknife gives the textbook standard error of a mean."""
    random = np.random.default_rng(0)
    shared, gaps = random.normal(0, 50, 20), random.normal(size=20)
    gaps, error = gaps - gaps.mean(), gaps.std(ddof=1) / 20**0.5

    def result(merits):
        return trying.Result({}, merits.mean(), (merits.sum() - merits) / 19, None)

    assert result(shared).is_clearly_worse_than(result(shared + gaps + 1.01 * error))
    assert not result(shared).is_clearly_worse_than(result(shared + gaps + 0.99 * error))


@pytest.mark.parametrize("rows", [300, 4200])
def test_test_rows_play_no_part(rows):
    columns = table(curves, rows)
    first = load(columns, "y", settings={"train.epochs": 3})
    for row in first.debugger.dataset.splits["test"]:
        columns["y"][row], columns["a"][row] = 5.0 + row / 1000, -columns["a"][row]
    second = load(columns, "y", settings={"train.epochs": 3})
    assert first.report()["candidates"] == second.report()["candidates"]
    assert first.train().report()["fingerprint"] == second.train().report()["fingerprint"]


def test_the_run_from_the_search_is_the_one_that_training_gives(no_search):
    columns, settings = table(checks, 4200), {"train.epochs": 4}
    found = load(columns, "y", settings=settings)
    assert found.step == 0 and found.problem.search.run is not None
    no_search()
    named = load(columns, "y", settings=settings | found.problem.pinned()).train()
    end = found.train().step
    assert found.report()["fingerprint"] == named.report()["fingerprint"]
    assert found.debugger.timeline.history.records == named.debugger.timeline.history.records
    assert found.seek(3).seek(end).report()["fingerprint"] == named.report()["fingerprint"]


@pytest.mark.parametrize("start_method", ["fork", "spawn"])
def test_any_number_of_cores_gives_the_same_result(monkeypatch, start_method):
    if start_method not in multiprocessing.get_all_start_methods():
        pytest.skip(f"no {start_method} here")
    monkeypatch.setattr(search, "START_METHOD", start_method)
    reports = []
    for cores in (1, 3):
        monkeypatch.setattr(search, "usable_cores", lambda cores=cores: cores)
        reports.append(load(table(checks, 150), "y", settings=QUICK).report()["candidates"])
    assert reports[0] == reports[1] and len(reports[0]) == 5
    assert not multiprocessing.active_children()


def test_a_saved_run_and_a_shown_scenario_never_search_again(tmp_path, no_search):
    data = write(tmp_path / "d.csv", table(checks, 200))
    trainer = load(data, "y", settings=QUICK).train()
    trainer.save(tmp_path / "a.run.json")
    (tmp_path / "a.toml").write_text(scenario_text(trainer.problem))
    no_search()
    for again in (load(tmp_path / "a.run.json"), load(tmp_path / "a.toml").train()):
        assert again.report()["fingerprint"] == trainer.report()["fingerprint"]
    model = load_model(tmp_path / "a.run.json")
    assert list(model.predict(data).labels) == list(trainer.predict(data).labels)


@pytest.mark.parametrize(
    "given",
    [
        {"model.hidden": [5, 3]},
        {"model.activation": "gelu", "model.dropout": 0.1},
        {"model.dtype": "float64", "model.bias": False},
        {"train.rate": 0.02, "train.batch": 16, "train.l1": 0.0, "train.keep": "last"},
        {"train.optimizer": "momentum", "train.monitor": "auc"},
        {"train.loss": "hinge", "train.schedule": "constant"},
    ],
)
def test_every_candidate_has_the_keys_that_the_user_gave(given):
    given |= {"train.epochs": 2}
    trainer = load(table(checks, 150), "y", settings=given)
    setups = trainer.debugger.candidates.setups
    assert len(setups) > 1
    for setup in setups:
        assert given.items() <= setup.settings().items()
        assert not [note for note in setup.notes if note.startswith("Not used")]
    usual = "accuracy" if "train.loss" in given else "loss"
    assert trainer.debugger.candidates.metric == given.get("train.monitor", usual)


def rare(a, b, noise):
    return np.where(a + noise / 2 > 1.5, "bad", "good")


@pytest.mark.parametrize(
    ("given", "metric"),
    [
        ({}, "loss"),
        ({"train.loss": "hinge"}, "auc"),
        ({"data.weight": "w"}, "auc"),
        ({"train.class_weights": "balanced"}, "auc"),
        ({"train.class_weights": "balanced", "train.monitor": "loss"}, "loss"),
    ],
)
def test_candidates_and_their_epochs_are_judged_by_the_loss_only_where_it_tells(given, metric):
    columns = table(rare, 200)
    columns["w"] = [7 if label == "bad" else 1 for label in columns["y"]]
    problem = load(columns, "y", settings=given, search=False).problem
    assert trying.judging_metric(problem) == metric
    assert {problem.as_candidate(each).learner.monitor for each in problem.candidates()} == {metric}


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_the_loss_judges_if_the_validation_rows_lack_a_class(monkeypatch):
    monkeypatch.setattr(search, "usable_cores", lambda: 1)
    columns = table(rare, 200) | {"day": list(range(200))}
    columns["y"][120:] = ["good"] * 80
    given = QUICK | {"data.time": "day", "train.monitor": "auc"}
    assert load(columns, "y", settings=given).debugger.candidates.metric == "loss"


def test_the_list_of_candidates_keeps_long_headings_apart():
    head, first, *_ = load(table(rare, 150), "y", settings=QUICK).do("candidates").splitlines()
    assert head.split() == ["model", "loss", "balanced_accuracy"]
    assert first.index("%") == len(head) - 1


@pytest.mark.parametrize(
    "given",
    [
        {"model.hidden": []},
        {"model.kind": "neighbors"},
        {"model.init": "zeros"},
        {"candidate": "linear"},
    ],
)
def test_a_model_that_is_given_is_not_searched_for(given, no_search):
    no_search()
    trainer = load(table(checks, 150), "y", settings=given)
    assert trainer.report()["candidates"] is None and not trainer.problem.scenario.model.hidden


def test_text_and_tiny_tables_are_not_searched(no_search):
    no_search()
    words = np.random.default_rng(0).choice([a + b for a in "klmn" for b in "aeiou"], (200, 6))
    load({"text": [" ".join(row) for row in words], "y": ["p", "q"] * 100}, "y")
    load(table(checks, 60), "y")


def test_a_change_keeps_the_choice_and_a_template_is_changed_in_the_choice(no_search):
    trainer = load(table(curves), "y", settings={"features.2.count": 5})
    assert trainer.problem.templates[1].kind == "piecewise"
    trainer = load(table(checks, 200), "y", settings=QUICK)
    before = trainer.debugger.run.settings()
    no_search()
    trainer.do("set train.seed 7")
    assert trainer.debugger.run.settings() == before | {"train.seed": 7}


def test_a_very_long_run_is_tried_only_briefly(monkeypatch):
    monkeypatch.setattr(trying, "UPDATES", 40)
    trainer = load(table(checks, 150), "y", settings={"train.epochs": 10**7})
    assert trainer.debugger.timeline.epochs == 10**7 and trainer.problem.search.run is None


def test_if_every_candidate_diverges_the_simplest_says_so():
    settings = {"train.optimizer": "sgd", "train.rate": 1e30, "train.epochs": 9}
    report = load(table(line, 150), "y", settings=settings).train().report()
    assert report["diverged"] and any("every candidate failed" in note for note in report["notes"])


def test_each_fold_chooses_without_its_own_test_rows(monkeypatch):
    from concurrent.futures import ThreadPoolExecutor

    trainer, seen = load(table(checks, 200), "y", settings={"train.epochs": 2}), []
    real = trying.folds
    monkeypatch.setattr(trying, "folds", lambda p: seen.append((p, real(p))) or seen[-1][1])
    cross_validate(trainer, 3, ThreadPoolExecutor(1))
    assert {problem.written.data.fold for problem, _ in seen} == {1, 2, 3}
    for problem, held_out in seen:
        assert not np.isin(np.concatenate(held_out), problem.examples.splits["test"]).any()


def test_copies_stay_in_one_fold():
    once = table(line, 60)
    once["y"] = np.random.default_rng(1).choice(["p", "q"], 60).tolist()
    trainer = load({name: cells * 5 for name, cells in once.items()}, "y", search=False)
    held_out = [set(rows % 60) for rows in trying.folds(trainer.problem)]
    assert len(held_out) == 5 and sum(map(len, held_out)) == len(set().union(*held_out))


def test_candidates_are_listed_and_can_be_run():
    trainer = load(table(checks, 150), "y", settings=QUICK)
    assert [line for line in trainer.do("candidates").splitlines() if line.endswith("kept")]
    trainer.do("candidates 1")
    assert len(trainer.debugger.runs) == 2 and not trainer.problem.scenario.model.hidden
    for command, words in (("candidates 9", "1 to 5"), ("skip", "No search")):
        with pytest.raises(UserError, match=words):
            trainer.do(command)


def test_a_log_target_needs_positive_numbers_and_predicts_in_the_targets_units():
    columns, settings = table(growth), {"candidate": "linear, log target"}
    trainer = load(columns, "y", settings=settings).train()
    assert trainer.predict([{"a": 1, "b": 1, "c": 0}]).labels[0] == pytest.approx(np.exp(1.5), 0.03)
    with pytest.raises(UserError, match="not above 0"):
        load(table(line), "y", settings=settings).train()


def test_a_guessed_log_target_grows_only_linearly_beyond_the_training_range():
    columns, rows = table(growth), [{"a": a, "b": 1, "c": 0} for a in (20, 40, 60)]
    trainer = load(columns, "y", settings={"candidate": "linear, log target"}).train()
    near, middle, far = trainer.predict(rows).labels
    assert max(columns["y"]) < near and far - middle == pytest.approx(middle - near)
    why = trainer.explain(rows[0]).columns
    assert why.average_row * np.prod(list(why.factors.values())) == pytest.approx(near)
    assert why.average_row + sum(why.parts.values()) == pytest.approx(near)
    asked = load(columns, "y", settings={"candidate": "linear", "data.log_target": True}).train()
    assert asked.predict(rows).labels[0] > 1000 * near


def test_an_epoch_that_is_best_by_luck_flatters_no_candidate():
    """Every look is noise, so the one that is picked should be no better than the others."""
    learner = load(table(line), "y", settings={"candidate": "linear"}).problem.learner
    random, rows, gains = np.random.default_rng(0), np.arange(40), []
    for _ in range(100):
        looks = list(random.normal(size=(10, 40, 1)))
        picked = trying.at_best_epochs(learner, looks, rows, rows % 2 == 0)
        own, *each = (learner.measure_scores(scores, rows)["loss"] for scores in (picked, *looks))
        gains.append((np.mean(each) - own) / np.std(each))
    assert abs(np.mean(gains)) < 0.3  # The best of ten would gain about 1.5.


@pytest.mark.parametrize("change", [{"data.target": "side"}, {"data.log_target": False}])
def test_a_chosen_log_target_gives_way_to_a_later_change(change):
    columns = table(growth, 120)
    columns["side"] = ["left" if a < 0 else "right" for a in columns["a"]]
    chosen = load(columns, "y", settings={"candidate": "linear, log target"}).problem
    changed = chosen.changed(change)
    assert chosen.scenario.data.log_target and not changed.scenario.data.log_target
    assert not [note for note in changed.notes if "logarithm" in note]


def test_faded_memory_never_becomes_subnormal():
    settings = {"candidate": "network", "train.batch": 4, "train.epochs": 25, "train.keep": "last"}
    memory = np.abs(
        load(table(checks, 300), "y", settings=settings).train().debugger.state.array[1]
    )
    assert (memory == 0).any() and memory[memory > 0].min() >= np.finfo(np.float32).tiny


def test_another_candidate_can_be_set_as_a_new_run(no_search):
    trainer = load(table(checks), "y", settings=QUICK | {"candidate": "network"})
    no_search()
    trainer.do("set candidate=linear with buckets")
    assert trainer.value("candidate") == "linear with buckets"
    assert not trainer.value("model.hidden")
    assert len(trainer.debugger.runs) == 2


def test_a_monitor_that_is_given_picks_the_epoch_of_a_linear_model_too():
    def keep(settings):
        return load(table(line), "y", settings=settings, search=False).value("train.keep")

    assert (keep({}), keep({"train.monitor": "mae"})) == ("last", "best")
