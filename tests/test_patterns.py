"""Regular expressions must mean the same on every Python that stepgrad supports."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_no_group_is_repeated_possessively():
    # Before Python 3.11.5, and so on Debian 12, (?:x)*+ can match wrongly. (?>(?:x)*) is right.
    folders = [ROOT / folder for folder in ("engine", "scenarios", "tui")]
    sources = {path: path.read_text("utf-8") for each in folders for path in each.rglob("*.py")}
    assert any("(?>" in text for text in sources.values())
    assert not [path for path, text in sources.items() if re.search(r"(?<!\\)\)[*+?]\+", text)]
