"""From an example's text to its named values, through one template."""

from ....engine.figures import brief
from ....engine.views.features.stages import StagesContent
from ...drawing import picture
from ...drawing.bars import bar, signed_bar
from ...drawing.fields import enlarge, image_size, scaled
from ...drawing.figures import named_values, shared_prefix
from ...drawing.lines import (
    WORDS_AND_SPACES,
    Line,
    Lines,
    abridged,
    beside,
    cell,
    clamp,
    flow,
    length,
    seg,
    width_of,
)
from ..pane import ExamplePane

UNLIMITED = 99  # lines: with the focus nothing is cut, since the pane can scroll
LONGEST_BAR = 41
LONG_PREFIX = 9  # characters: one so long is said once, and not before every value


class StagesPane(ExamplePane[StagesContent]):
    KEYS = (("←→", "example"), ("t", "try your own"), ("↑↓", "scroll"))

    def heading(self, width: int) -> Line:
        content, palette = self.content, self.palette
        return [seg(content.name, palette.text), seg(f" through {content.template}", palette.dim)]

    def wanted_height(self, width: int) -> int | None:
        """Only a few numbers take the same room in every example."""
        content = self.content
        return len(content.stages) + content.size + 1 if content.is_brief else None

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
            verb = "is" if content.count == 1 else "are"
            count = f"{content.count:,} of {content.size:,} {verb} not 0"
            named, prefix = content.values, shared_prefix([name for name, _ in content.values])
            if len(prefix) >= LONG_PREFIX:
                named = [(name.removeprefix(prefix), value) for name, value in named]
                count += f'; their names start "{prefix}"'
            values = self._values(named, room, max(1, height - len(lines) - 1))
            lines += labelled("values", [*values, [seg(count, palette.dim)]])
        return self.scrolled(lines, height)

    def _values(self, named: list[tuple[str, float]], width: int, height: int) -> Lines:
        """Beside their image, or with a bar each if they differ and fit, or else run together."""
        image, palette = self.content.image, self.palette
        most = UNLIMITED if self.focused else height
        if image is not None:
            shown = picture.grey(
                palette, enlarge(scaled(image), *image_size(image, width // 2, height))
            )
            left = length(shown[0])
            rest = width - left - 2
            return beside([shown, named_values(named, rest, most, palette)], [left, rest], 2)
        if len(named) > height or len({value for _, value in named}) < 2:
            return named_values(named, width, most, palette)
        names = min(max(width_of(name) for name, _ in named), width // 2)
        texts = [f"{abridged(name, names)} = {brief(value)}" for name, value in named]
        left, largest = max(map(width_of, texts)) + 2, max(abs(value) for _, value in named)
        size = clamp(width - left, 3, LONGEST_BAR)
        has_signs = any(value < 0 for _, value in named)
        return [
            [cell(text, left, palette.accent)]
            + (
                signed_bar(value / largest, size, palette)
                if has_signs
                else [bar(value / largest, size, palette.positive)]
            )
            for text, (_, value) in zip(texts, named, strict=True)
        ]
