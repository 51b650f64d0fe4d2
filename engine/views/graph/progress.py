"""How far the pass has got, since nothing is shown before the cursor reaches it."""

from ...arrays import Rows
from ...autograd import Node
from ...debugger.explain.stepping.substeps import Substep
from .reader import Reader

REACH = 16  # how many values are sent on each side of the one that must be in sight


class Progress:
    def __init__(self, reader: Reader, every: list[Substep], done: int) -> None:
        """`done` counts the substeps taken. Outside an update it is 0, and all is shown."""
        passed, ahead = (every[:done], every[done:]) if done else (every, [])
        self._reader = reader
        self.valued = {node for node in reader.shown.graph.nodes if not node.op}
        self.valued |= {each.node for each in passed if each.phase == "forward"}
        self.edges = {each.edge for each in passed if each.edge}
        # A gradient is shown once every path to it has been added.
        self.summed = {edge.input for edge in self.edges}
        if self.edges or reader.display.asked:
            self.summed.add(reader.loss)
        self.summed -= {each.node for each in ahead if each.edge}

        self.node, self.edge = (passed[-1].node, passed[-1].edge) if done else (None, None)
        self.focus: int | None = None  # the index of the value that the account spells out
        self._anchor = self._length = 0
        if self.node and len(indices := reader.indices(self.node)):
            self.focus = reader.focus(self.node)
            self._anchor, self._length = int(indices.searchsorted(self.focus)), len(indices)

    def in_reach(self, node: Node, indices: Rows) -> tuple[int, int, Rows]:
        """Which of a node's values must be in sight, which is the first to send, and all those."""
        # Lists of one length scroll together, so that a unit keeps its position.
        anchor = self._anchor if len(indices) == self._length else 0
        if self._reader.lists_tokens(node):
            anchor = self._reader.token
        first = max(anchor - REACH, 0)
        return anchor, first, indices[first : first + 2 * REACH]
