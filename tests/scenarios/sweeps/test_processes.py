"""Sweeps and folds work however Python starts its processes."""

import multiprocessing
import subprocess
import sys

import pytest

UNGUARDED = """
import multiprocessing, os, sys, threading
from stepgrad.scenarios import UserError, cross_validate, load, sweep

multiprocessing.set_start_method(sys.argv[1], force=True)
os.sched_getaffinity = lambda pid: {0, 1}
print("started")
rows = [{"x": n, "y": n > 20} for n in range(40)]
settings = {"features": [{"kind": "custom", "function": "f"}], "train.epochs": 2}
trainer = load(rows, "y", settings=settings, templates={"f": lambda row: {"x": row["x"] / 40}})
found = [sweep(trainer, {"train.seed": [1, 2]}, jobs=jobs).ranking[0].runs for jobs in (1, 2)]
print(len({tuple(run.report["fingerprint"] for run in runs) for runs in found}))
print(len(cross_validate(trainer, 2)["folds"]))
lock = threading.Lock()
trainer = load(rows, "y", settings=settings, templates={"f": lambda row: {"x": lock.locked()}})
try:
    cross_validate(trainer, 2)
except UserError as error:
    print("ThreadPoolExecutor" in str(error))
"""


@pytest.mark.parametrize("method", ["spawn", "forkserver"])
def test_an_unguarded_script_with_a_lambda_template(method, tmp_path):
    if method not in multiprocessing.get_all_start_methods():
        pytest.skip(f"needs {method}")
    (tmp_path / "script.py").write_text(UNGUARDED)
    command = [sys.executable, tmp_path / "script.py", method]
    ran = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (ran.stderr, ran.stdout.split()) == ("", ["started", "1", "2", "True"])
