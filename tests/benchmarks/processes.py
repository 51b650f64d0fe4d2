"""Whole processes, from a file to a score, beside scikit-learn; and the time to start."""

import csv
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

STEPGRAD = str(Path(sys.executable).with_name("stepgrad"))
DATA = Path(os.environ["STEPGRAD_DATA"]).resolve()
ENVIRONMENT = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}

TEXT_SCENARIO = """
data = { file = "train.csv", test_file = "test.csv", target = "class", validation = 0 }
features = [{ kind = "words", column = "text", n = [1, 2], value = "binary" }]
train = { optimizer = "adagrad", rate = 0.03, batch = 64, epochs = 3 }
"""
TEXT_PEER = r"""
import csv, json
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import SGDClassifier
train, test = (list(csv.DictReader(open(f"{n}.csv", encoding="utf-8", newline=""))) for n in ("train", "test"))
words = CountVectorizer(ngram_range=(1, 2), binary=True, token_pattern=r"[#@]?\w+(?:'\w+)?|[^\w\s]")
model = SGDClassifier("log_loss", alpha=0.01, max_iter=5, tol=None, random_state=0)
model.fit(words.fit_transform(r["text"] for r in train), [r["class"] for r in train])
score = model.score(words.transform(r["text"] for r in test), [r["class"] for r in test])
print(json.dumps({"test": {"accuracy": score}}))
"""  # noqa: E501
DIGITS_PEER = f"""
import json, numpy as np
from sklearn.neighbors import KNeighborsClassifier
folder = {str(DATA / "optdigits")!r}
train, test = (np.loadtxt(f"{{folder}}/optdigits.{{n}}", delimiter=",", skiprows=1) for n in ("tra", "tes"))
score = KNeighborsClassifier(1).fit(train[:, :64], train[:, 64]).score(test[:, :64], test[:, 64])
print(json.dumps({{"test": {{"accuracy": score}}}}))
"""  # noqa: E501


def run(command, folder):
    """Seconds, peak megabytes and what it printed."""
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, env=ENVIRONMENT, stdout=subprocess.PIPE)
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return time.perf_counter() - start, usage.ru_maxrss / 1024, output


def compare(name, ours, peer, folder, repeats=5):
    commands = [STEPGRAD, "train", ours, "--json"], [sys.executable, "-c", peer]
    turns = [[run(command, folder) for command in commands] for _ in range(repeats)]
    seconds = [statistics.median(turn[side][0] for turn in turns) for side in (0, 1)]
    cells = [
        f"{taken:.2f} s, {json.loads(output)['test']['accuracy']:.1%}"
        for taken, (_, _, output) in zip(seconds, turns[0], strict=True)
    ]
    print(f"| {name} | {' | '.join(cells)} | {seconds[1] / seconds[0]:.1f}x |", flush=True)


def write(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("class", "text"), *rows])


def spliced(rows, count, words):
    """New posts, each of three stretches of real posts of one class, with a few new words."""
    rng, posts = random.Random(0), {}
    for label, text in rows:
        posts.setdefault(label, []).append(text.split())
    for _ in range(count):
        label, text = rng.choice(list(posts)), []
        for post in rng.sample(posts[label], 3):
            start = rng.randrange(max(len(post) - words // 3, 1))
            text += post[start : start + words // 3]
        yield label, " ".join([*text, f"name{int(rng.paretovariate(0.25))}"])


def main():
    with (DATA / "sarcasm-v2/GEN-sarc-notsarc.csv").open(encoding="utf-8", newline="") as file:
        rows = [(row["class"], row["text"]) for row in csv.DictReader(file)]
    train, test = ([r for n, r in enumerate(rows) if n % 10 in tens] for tens in (range(7), (8, 9)))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "text.toml").write_text(TEXT_SCENARIO)
        print("| Whole process, and test accuracy | stepgrad | scikit-learn | Ratio |")
        print("|---|---|---|---:|")
        for copies, label in (
            (1, "sarcasm-v2, words and bigrams"),
            (10, "the same rows ten times"),
        ):
            write(folder / "train.csv", train * copies)
            write(folder / "test.csv", test * copies)
            compare(label, "text.toml", TEXT_PEER, folder, 5 if copies == 1 else 3)
        compare("`digits-neighbors`", "digits-neighbors", DIGITS_PEER, folder)

        print("\n| Command | Seconds |\n|---|---:|")
        for arguments in (["--help"], ["list"], ["show", "xor"], ["train", "xor"]):
            turns = [run([STEPGRAD, *arguments], folder) for _ in range(7)]
            seconds = statistics.median(turn[0] for turn in turns)
            print(f"| `{' '.join(arguments)}` | {seconds:.2f} |", flush=True)


if __name__ == "__main__":
    main()
