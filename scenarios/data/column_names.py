"""The words in a column's name, which hint at what it holds."""

import re


def name_words(name: str) -> list[str]:
    """`PassengerId` and `passenger_id` both give passenger, id."""
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())
