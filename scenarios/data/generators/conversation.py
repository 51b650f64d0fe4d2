"""Made-up chat: pairs of messages from a help channel, where the second may reply to the first.

No clue is certain. A reply can be slow and share no word, and a stranger can speak at once on the
same subject. `data.noise` is the share of pairs that are made as if of the other kind.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta

import numpy as np

from ....engine.arrays import stream
from ....engine.data.table import Table
from ...format.schema import Data
from ..raw_data import RawData

Random = np.random.Generator

SPEAKERS = ["otter", "heron", "lynx", "finch", "badger", "gecko", "marten", "plover", "wren"]
SUBJECTS = [
    ["printer", "toner", "scanner"],
    ["wifi", "router", "vpn"],
    ["backup", "disk", "archive"],
    ["calendar", "invite", "reminder"],
    ["build", "compiler", "linker"],
    ["password", "login", "token"],
    ["camera", "microphone", "headset"],
    ["database", "query", "index"],
    ["laptop", "battery", "charger"],
    ["spreadsheet", "chart", "macro"],
]
OPENINGS = [
    "does anyone know why the {} keeps failing?",
    "how do I set up the {}?",
    "my {} stopped working this morning",
    "is the {} down for everyone?",
    "quick question about the {}",
    "who looks after the {} these days?",
    "the new {} is really slow",
    "hi all, I need help with a {}",
    "has anyone tried the {} since the update?",
    "I get an error from the {} every time",
]
ANSWERS = [
    "try restarting the {}",
    "which {} do you have?",
    "yes, the {} did that to me too",
    "check the {} settings first",
    "no, my {} is fine",
    "did you update the {}?",
    "there is a guide for the {} on the wiki",
    "what does it say exactly?",
    "same here",
    "give me a minute, I will look",
    "it works for me",
]
AFTERTHOUGHTS = [
    "never mind, fixed it",
    "I mean the old {}",
    "and the {} too",
    "it was fine before",
]
SMALL_TALK = ["good morning", "lunch, anyone?", "back in ten minutes", "thanks, that worked", "ok"]


def response(data: Data) -> RawData:
    random, rows = stream(data.seed, "generate"), []
    when = datetime(2024, 3, 4, 9)
    for number in range(data.size):
        is_reply = number % 2 == 0
        when += timedelta(seconds=int(random.integers(60, 1800)))
        pair = _pair(random, when, is_reply != (random.random() < data.noise))
        rows.append(pair | {"label": "reply" if is_reply else "not reply"})
    return RawData(Table.from_rows(rows, "response"), "label", "classify")


def _pair(random: Random, when: datetime, reply: bool) -> dict[str, str]:
    def happens(if_reply: float, if_other: float) -> bool:
        """Draw a clue, with one probability for a reply and another for any other pair."""
        return random.random() < (if_reply if reply else if_other)

    def pick(options: Sequence[str]) -> str:
        return options[int(random.integers(len(options)))]

    first, other, third = (SPEAKERS[i] for i in random.permutation(len(SPEAKERS))[:3])
    subject, elsewhere = (SUBJECTS[i] for i in random.permutation(len(SUBJECTS))[:2])
    thing = pick(subject)
    second = first if happens(0.15, 0.05) else other
    if reply:
        forms = AFTERTHOUGHTS if second == first else ANSWERS
    else:  # it opens a conversation, or belongs to another one
        forms = (OPENINGS, ANSWERS, SMALL_TALK)[random.choice(3, p=(0.45, 0.35, 0.2))]
    about = thing if happens(0.6, 0.05) else pick(subject if happens(0.9, 0.1) else elsewhere)
    text = pick(forms).format(about)
    if second != first and happens(0.4, 0.02):
        text = f"{first}: {text}"
    elif forms is ANSWERS and happens(0.02, 0.4):
        text = f"{third}: {text}"
    gap = 1 + int(random.lognormal(np.log(40 if reply else 400), 1.3))
    return {
        "message1": pick(OPENINGS).format(thing),
        "message2": text,
        "time1": str(when),
        "time2": str(when + timedelta(seconds=gap)),
        "speaker1": first,
        "speaker2": second,
    }


GENERATORS = {"response": response}
