"""The keys of the manual's walk-throughs and of the README's animation."""

from typing import NamedTuple


class Step(NamedTuple):
    keys: str
    shows: str  # a pattern that the screen must then hold
    picture: str = ""  # the file in docs/pictures that shows this screen
    seconds: float = 0  # for how long the animation shows it


class Walk(NamedTuple):
    arguments: list[str]
    steps: list[Step]
    page: str = ""  # the one in docs that tells the reader to do this


BOLTS = ["bolts.csv", "--target", "result"]

WALKS = {
    "backprop": Walk(
        ["backprop"],
        [
            Step("", "step 0 "),
            Step("s" * 6, r"forward 5/5[\s\S]*0\.534", "forward"),
            Step("s", r"2 × \(-0\.731\) = -1\.462"),
            Step("sss", r"-1\.462 × 0\.731 = -1\.069[\s\S]*nudge: -1\.069 ✓", "backward"),
            Step("sss", r"update[\s\S]*-0\.893", "update"),
            Step("1n", "step 1 "),
            Step("c", "done"),
            Step("N", "step 29 "),
            Step(":goto 0\r:set train.rate 5\r", "rate 5"),
            Step("c", "log axis"),
        ],
        "learn-backpropagation",
    ),
    "drill": Walk(["drill"], [Step("", "What is the gradient", "drill")], "learn-backpropagation"),
    "bolts": Walk(
        BOLTS,
        [
            Step("", "! leak +step 0 "),
            Step(":doctor\r", "Cure: leave out rework_min", "doctor"),
            Step("F", "run 2/2.*label-noise"),
            Step(":suspects\r", "doubted", "suspects"),
            Step("L" * 38, "38 to relabel"),
            Step("\r", r"run 3/3[\s\S]*Applied 38 decisions"),
            Step(":influence A, 9.77, 50\r", "for fail.*\n.*#419", "influence"),
            Step(":dependence width_mm\rz", r"p\(fail\)", "dependence"),
            Step(":export\r", "Wrote bolts-edited.csv"),
            Step(":save bolts.run.json\r", "Wrote bolts.run.json"),
        ],
        "debug-your-model",
    ),
    "playground": Walk(
        ["playground"], [Step("", "step 0 "), Step("c", "done", "playground")], "teach-and-mark"
    ),
    "recording": Walk(
        ["circle"],
        [
            Step(":view boundary loss\r:say At first, the network only guesses.\r", "step 0 "),
            Step(":goto 900\r:say Now it has fenced in the inner points.\r", "step 900 "),
            Step(":record my-lesson.toml\r", "Wrote my-lesson.toml"),
        ],
        "teach-and-mark",
    ),
    "homework": Walk(
        ["homework.toml"],
        [
            Step("c", "done"),
            Step("h", "Hint: No straight line", "homework"),
            Step(":set model.hidden=[6]\rc", "✓ met"),
            Step(":save solved.run.json\r", "Wrote solved.run.json"),
        ],
        "teach-and-mark",
    ),
}

HIGHLIGHTS = {
    "Rewind": Walk(
        ["circle"],
        [
            Step(":view boundary loss\r", "step 0 "),
            Step(":goto 1400\r", "step 1400 ", seconds=1.6),
            *(Step(f":goto {n}\r", f"step {n} ", seconds=0.8) for n in (600, 400, 250, 100)),
            Step(":step 13\r", "backward", seconds=2.6),
        ],
    ),
    "The doctor": Walk(BOLTS, [Step("", "step 0 "), Step(":doctor\r", "has a cure", seconds=5)]),
    "Influence": Walk(
        ["sarcasm"],
        [
            Step(":goto end\r", "done"),
            Step(":influence Great, another charger that died in a week\r", "= change", seconds=5),
        ],
    ),
    "A language model forming": Walk(
        ["sentences"],
        [
            Step(":view samples loss\r:goto 1\r", "step 1 ", seconds=1.6),
            *(Step(f":goto {n}\r", f"step {n} ", seconds=1.3) for n in (15, 30)),
            Step(":goto 200\r", "step 200 ", seconds=3),
        ],
    ),
}
