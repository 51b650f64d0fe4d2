"""From an example's text to its named values, through one template."""

from ...engine.debugger.views.stages import StagesView
from ..widgets.figures import named_values, shared_prefix
from ..widgets.lines import WORDS_AND_SPACES, Line, Lines, beside, clamp, flow, seg
from ..widgets.pane import ExamplePane

UNLIMITED = 99  # lines: with the focus nothing is cut, since the pane can scroll
LONG_PREFIX = 9  # characters: one so long is said once, and not before every value


class Widget(ExamplePane[StagesView]):
    KEYS = (("←→", "example"), ("t", "try your own"), ("↑↓", "scroll"))

    def heading(self, width: int) -> Line:
        view, palette = self.view, self.palette
        return [seg(view.name, palette.text), seg(f" through {view.template}", palette.dim)]

    def draw(self, width: int, height: int) -> Lines:
        view, palette = self.view, self.palette
        label = clamp(max((len(name) for name, _ in view.stages), default=0), len("values"), 16) + 3
        room = width - label - 1

        def labelled(name: str, body: Lines) -> Lines:
            return beside([[[seg(f" {name}", palette.dim)]], body], [label, room])

        lines: Lines = []
        most = UNLIMITED if self.focused else max(1, (height - 2) // (len(view.stages) + 1))
        for name, text in view.stages:
            words = WORDS_AND_SPACES.findall(" ".join(text.split()))
            lines += labelled(name, flow((seg(word, palette.text) for word in words), room, most))
        if view.size:
            most = UNLIMITED if self.focused else max(1, height - len(lines) - 1)
            count = f"{view.count:,} of {view.size:,} {'is' if view.count == 1 else 'are'} not 0"
            named, prefix = view.values, shared_prefix([name for name, _ in view.values])
            if len(prefix) >= LONG_PREFIX:
                named = [(name.removeprefix(prefix), value) for name, value in named]
                count += f'; their names start "{prefix}"'
            values = named_values(named, room, most, palette)
            lines += labelled("values", [*values, [seg(count, palette.dim)]])
        return self.scrolled(lines, height)
