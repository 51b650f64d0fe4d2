"""Commands for the tests that try them in random orders. A model may refuse any of them."""

# These only look. Some replay the run, or train it further, to find their answer.
QUESTIONS = [
    "why 2", "try 1, 0", "try so good!", "influence", "influence 3", "influence so good!",
    "importance", "dependence", "dependence +1", "slices", "list 3", "filter mistakes",
    "filter loss > 0.5", "filter all", "sort loss", "toggle terms", "toggle raw", "toggle digits",
    "hint", "answer 1", "print abs(train.loss)", "toggle table", "suspects", "review keep",
    "review drop", "review relabel", "review undo", "candidates", "skip", "print train.loss",
    "doctor", "finding 1", "curve f1", "curve mae", "confusion", "roc", "roc train", "calibration",
    "fit", "residuals", "generate", "generate a", "temperature 0.5", "head 2", "token 3",
    "temperature higher", "probabilities a", "tokens", "tokens 2", "attention", "attention a b",
    "silence", "silence off", "embeddings", "embeddings a", "bowl", "bowl bias", "slide 2 3",
    "slide best", "toggle steps",
]  # fmt: skip
# Each of these leads to a run on other rows.
ROW_EDITS = [
    "relabel 2 1", "relabel 3 c0", "relabel 1 b", "drop 4", "drop 5-7", "drop listed",
    "add 1, 0 -> 1", "add w1 w2 -> c1", "move 2 x1=0.5", "move 3 size=2", "undo", "undo all",
    "review apply",
]  # fmt: skip
# Each of these starts the playground's run again, but for `keep`, which sets it aside.
TWEAKS = ["tweak data +", "tweak layers -", "tweak sines", "keep"]
