"""Made-up data. Each generator turns a `[data]` table's size, noise and seed into rows."""

from . import conversation, languages, points, shapes

GENERATORS = points.GENERATORS | conversation.GENERATORS | shapes.GENERATORS | languages.GENERATORS
