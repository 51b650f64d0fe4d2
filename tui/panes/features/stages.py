"""From an example's text to its named values, through one template."""

from ....engine.views.features.stages import StagesContent
from ...drawing.figures import named_values, shared_prefix
from ...drawing.lines import WORDS_AND_SPACES, Line, Lines, beside, clamp, flow, seg
from ..pane import ExamplePane

UNLIMITED = 99  # lines: with the focus nothing is cut, since the pane can scroll
LONG_PREFIX = 9  # characters: one so long is said once, and not before every value


class StagesPane(ExamplePane[StagesContent]):
    KEYS = (("←→", "example"), ("t", "try your own"), ("↑↓", "scroll"))

    def heading(self, width: int) -> Line:
        content, palette = self.content, self.palette
        return [seg(content.name, palette.text), seg(f" through {content.template}", palette.dim)]

    def draw(self, width: int, height: int) -> Lines:
        content, palette = self.content, self.palette
        label = (
            clamp(max((len(name) for name, _ in content.stages), default=0), len("values"), 16) + 3
        )
        room = width - label - 1

        def labelled(name: str, body: Lines) -> Lines:
            return beside([[[seg(f" {name}", palette.dim)]], body], [label, room])

        lines: Lines = []
        most = UNLIMITED if self.focused else max(1, (height - 2) // (len(content.stages) + 1))
        for name, text in content.stages:
            words = WORDS_AND_SPACES.findall(" ".join(text.split()))
            lines += labelled(name, flow((seg(word, palette.text) for word in words), room, most))
        if content.size:
            most = UNLIMITED if self.focused else max(1, height - len(lines) - 1)
            verb = "is" if content.count == 1 else "are"
            count = f"{content.count:,} of {content.size:,} {verb} not 0"
            named, prefix = content.values, shared_prefix([name for name, _ in content.values])
            if len(prefix) >= LONG_PREFIX:
                named = [(name.removeprefix(prefix), value) for name, value in named]
                count += f'; their names start "{prefix}"'
            values = named_values(named, room, most, palette)
            lines += labelled("values", [*values, [seg(count, palette.dim)]])
        return self.scrolled(lines, height)
