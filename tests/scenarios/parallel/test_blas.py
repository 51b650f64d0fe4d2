import numpy as np
from stepgrad.scenarios import load
from threadpoolctl import threadpool_info, threadpool_limits


def blas_threads():
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


def test_a_run_has_the_same_bits_whatever_the_callers_limit_which_is_given_back():
    random = np.random.default_rng(0)
    x, y = random.normal(size=(900, 144)), random.integers(26, size=900)
    settings = {"candidate": "network", "train.epochs": 2, "train.batch": 600, "train.keep": "last"}
    found = []
    for threads in (1, 2):
        with threadpool_limits(threads, "blas"):
            before, during = blas_threads(), []
            trainer = load(x, y, settings=settings)
            trainer.problem.data_cache.resources.progress = lambda *_, seen=during: seen.append(
                min(blas_threads(), default=1)
            )
            found.append(trainer.train().weights()["layer1.weights"])
            assert set(during) == {1}
            assert blas_threads() == before
    assert np.array_equal(*found)
