"""Large files of text and large text models, beside an earlier commit.

large_text.py                    500,000 rows: `train --save` and `predict`
large_text.py kinds              other lengths, scripts and formats, and pairs of texts
large_text.py saving [FILE.csv]  a run file of 77 classes; a file's last column is its class
"""

import csv
import gzip
import io
import json
import random
import subprocess
import sys
import tempfile
import time
from itertools import accumulate, pairwise
from pathlib import Path

import polars
from baseline import CHECKOUT, MAIN, unpacked
from processes import DATA, spliced, write

CYRILLIC = str.maketrans("abcdefghijklmnopqrstuvwxyz", "абцдефгхийклмнопшрстувщжыз")
SAVING = """
import json, sys, time
from stepgrad.scenarios import load, load_model

def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start

def best(work):
    return min(seconds(work) for _ in range(3))

trainer = load(sys.argv[1], target=sys.argv[2])
trainer.train()
times = [best(lambda: trainer.save("model.run.json")), best(lambda: load_model("model.run.json"))]
times.append(best(lambda: load("model.run.json").step))
times.append(best(lambda: load("model.run.json").do("back")))
print(json.dumps([trainer.report()["test"]["accuracy"], *times]))
"""


def posts():
    with (DATA / "sarcasm-v2/GEN-sarc-notsarc.csv").open(encoding="utf-8", newline="") as file:
        rows = [(row["class"], row["text"]) for row in csv.DictReader(file)]
    return [row for number, row in enumerate(rows) if number % 10 < 7]


def compare(label, before, now_file, folder, plain_file=None):
    """Both versions train and then predict. Each is one process, so its peak is all its memory.

    Each figure is from the best of three turns. The earlier commit reads neither gzip nor Parquet,
    so it gets the same rows as `plain_file`.
    """
    for command in ("train", "predict"):
        timings = []
        for code, file in ((before, plain_file or now_file), (CHECKOUT, now_file)) * 3:
            run = f"{file}.{code.name}.run.json"
            training = [file, "--target", "class", "--save", run, "--json"]
            arguments = training if command == "train" else [run, file]
            timings.append(code.stepgrad(command, *arguments, cwd=folder))
        then, now = min(timings[::2]), min(timings[1::2])
        results = agreement(command, then.output, now.output)
        print(
            f"| `{command}`, {label} | {then.seconds:.1f} s, {then.megabytes:,.0f} MB "
            f"| {now.seconds:.1f} s, {now.megabytes:,.0f} MB | {then.seconds / now.seconds:.1f}x "
            f"| {now.megabytes / then.megabytes:.0%} | {results} |",
            flush=True,
        )


def agreement(command, then, now):
    if command == "train":
        then, now = json.loads(then), json.loads(now)
        if then["fingerprint"] == now["fingerprint"]:
            return "the same weights"
        return f"accuracy {then['test']['accuracy']:.1%}, now {now['test']['accuracy']:.1%}"
    then, now = ([row[-2:] for row in csv.reader(io.StringIO(text))] for text in (then, now))
    return f"{sum(a == b for a, b in zip(then, now, strict=True)) / len(now):.1%} of rows the same"


def heading(before):
    print(f"| Job | {before.name} | Now | Speed | Memory | Results |\n|---|---|---|---:|---:|---|")


def rows(before, folder):
    heading(before)
    write(folder / "big.csv", spliced(posts(), 500_000, 30))
    compare("500,000 rows", before, "big.csv", folder)
    arguments = ["predict", "big.csv.now.run.json"]
    start = time.perf_counter()
    command = [sys.executable, "-c", MAIN, *arguments, "big.csv"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        print(f"\n`predict` prints its first row after {time.perf_counter() - start:.2f} s.")
        process.kill()
    header, body = (folder / "big.csv").read_bytes().split(b"\n", 1)
    (folder / "bigger.csv").write_bytes(header + b"\n" + body * 3)
    larger = CHECKOUT.stepgrad(*arguments, "bigger.csv", "--output", "out.csv", cwd=folder)
    print(f"For 1,500,000 rows it takes {larger.seconds:.1f} s and {larger.megabytes:,.0f} MB.")


def kinds(before, folder):
    heading(before)
    rng, known = random.Random(0), posts()

    def shuffled(count, words):
        """Words in a new order, so that most bigrams are rare, as in real text."""
        for label, text in spliced(known, count, words):
            yield label, " ".join(rng.sample(pieces := text.split(), len(pieces)))

    write(folder / "small.csv", shuffled(2000, 21))
    compare("2,000 rows", before, "small.csv", folder)
    long = ((label, text.replace(". ", ".\n")) for label, text in shuffled(30_000, 300))
    write(folder / "long.csv", long)
    compare("30,000 long texts with line breaks", before, "long.csv", folder)
    with (folder / "other.jsonl").open("w", encoding="utf-8") as file:
        for label, text in shuffled(100_000, 18):
            row = {"class": label, "text": text.translate(CYRILLIC) + " 🙂"}
            file.write(json.dumps(row, ensure_ascii=False) + "\n")
    (folder / "other.gz").write_bytes(gzip.compress((folder / "other.jsonl").read_bytes(), 1))
    compare(
        "100,000 in Cyrillic with emoji, JSONL in gzip", before, "other.gz", folder, "other.jsonl"
    )
    short = polars.DataFrame(list(shuffled(200_000, 9)), ["class", "text"], orient="row")
    short.write_parquet(folder / "short.parquet")
    write(folder / "short.csv", short.rows())
    compare("200,000 short texts, Parquet", before, "short.parquet", folder, "short.csv")
    with (folder / "pairs.csv").open("w", encoding="utf-8", newline="") as file:
        texts, cells = [text.split() for _, text in shuffled(20_001, 15)], []
        for first, other in pairwise(texts):
            borrowed = rng.sample(first, min(rng.randrange(8), len(first)))
            cells.append((" ".join(first), " ".join(other[:8] + borrowed), len(borrowed) > 3))
        csv.writer(file).writerows([("question", "answer", "class"), *cells])
    compare("20,000 pairs", before, "pairs.csv", folder)


def queries(path):
    """13,000 short texts in 77 classes, each of which favours its own few words."""
    rng = random.Random(0)
    words = sorted({word for _, text in posts() for word in text.split() if word.isalpha()})
    words = rng.sample(words, 1800)
    often = list(accumulate(1 / rank**1.2 for rank in range(1, len(words) + 1)))
    topics = [rng.sample(words[:400], 10) for _ in range(77)]

    def query(topic):
        text = rng.choices(words, cum_weights=often, k=rng.randrange(4, 14))
        return f"topic {topic}", " ".join(text + rng.sample(topics[topic], 3))

    write(path, (query(rng.randrange(77)) for _ in range(13_000)))
    return path


def saving(before, folder, file=None):
    path, target = (Path(file).resolve(), "") if file else (queries(folder / "q.csv"), "class")
    if file:
        with path.open(encoding="utf-8", newline="") as opened:
            target = next(csv.reader(opened))[-1]
    print("| Version | Run file | Accuracy | Save | `load_model` | Reopen | Reopen, step back |")
    print("|---|---:|---:|---:|---:|---:|---:|")
    for code in (before, CHECKOUT):
        accuracy, *times = json.loads(code.python("-c", SAVING, path, target, cwd=folder).output)
        size = (folder / "model.run.json").stat().st_size / 1e6
        cells = " | ".join(f"{seconds:.2f} s" for seconds in times)
        print(f"| {code.name} | {size:.1f} MB | {accuracy:.1%} | {cells} |", flush=True)


if __name__ == "__main__":
    part, *arguments = sys.argv[1:] or ["rows"]
    with unpacked() as before, tempfile.TemporaryDirectory() as name:
        {"rows": rows, "kinds": kinds, "saving": saving}[part](before, Path(name), *arguments)
