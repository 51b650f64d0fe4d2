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
    "slide best", "toggle steps", "blame bias->out", "contour x1->h1 x2->h1", "plot hinge logistic",
    "plot relu", "view contour", "view units network", "view why confusion", "show next",
    "focus next", "zoom", "zoom off", "select +1", "select last", "unit 2", "features 1",
    "features w", "compare 1", "speed faster", "pause",
]  # fmt: skip
# Each of these leads to a run on other rows.
ROW_EDITS = [
    "relabel 2 1", "relabel 3 c0", "relabel 1 b", "drop 4", "drop 5-7", "drop listed",
    "add 1, 0 -> 1", "add w1 w2 -> c1", "move 2 x1=0.5", "move 3 size=2", "undo", "undo all",
    "review apply",
]  # fmt: skip
# Each of these starts the playground's run again, but for `keep`, which sets it aside.
TWEAKS = ["tweak data +", "tweak layers -", "tweak sines", "keep"]
# These move the cursor, or say where it is to stop.
MOVES = [
    "next 3", "back 2", "epoch", "reverse-epoch", "step 9", "reverse-step 2", "break mistake",
    "break train.loss < 0.5", "break step > 20", "continue", "reverse-continue", "delete",
    "play 2", "goto best", "goto 3",
]  # fmt: skip
# These change the model or its settings, mostly as a new run.
CHANGES = [
    "set model.threshold 0.2", "threshold best", "threshold down", "candidates 2", "cure 1",
    "ablate", "template off 1", "template add product columns=[x1,x2]", "set train.batch 5",
    "set train.optimizer adam", "set model.activation relu", "set train.loss hinge",
    "set model.hidden [3,2]", "set model.hidden []", "set model.kind neighbors",
    "set train.epochs 2", "load first", "run 1",
]  # fmt: skip
# These need a file, a lesson or the screen.
REQUESTS = [
    "save kept.run.json", "export fixed.csv", "screenshot screen.svg", "say So far.",
    "record script.toml", "stop next", "stop previous", "stop here", "stop 4", "settings", "theme",
    "help", "open",
]  # fmt: skip
EVERY_COMMAND = [*QUESTIONS, *ROW_EDITS, *TWEAKS, *MOVES, *CHANGES, *REQUESTS]
