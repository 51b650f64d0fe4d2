"""On how many of 100 seeds do the small networks reach their targets?

    python tests/benchmarks/seeds.py

The seed sets the first weights and the order of the rows. The second line for `cars` draws new
data for each seed too.
"""

from stepgrad.scenarios import load

CASES = [
    ("xor", ["train.accuracy"], 1.0, ["train.seed"]),
    ("cars", ["train.accuracy", "test.accuracy"], 0.97, ["train.seed"]),
    ("cars", ["train.accuracy", "test.accuracy"], 0.97, ["train.seed", "data.seed"]),
]

if __name__ == "__main__":
    for name, metrics, target, keys in CASES:
        missed = []
        for seed in range(100):
            trainer = load(name, settings=dict.fromkeys(keys, seed)).train()
            if min(map(trainer.value, metrics)) < target:
                missed.append(seed)
        print(f"{name}, by {' and '.join(keys)}: {100 - len(missed)} reach {target:.0%}", missed)
