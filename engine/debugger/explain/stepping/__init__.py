"""One update in single steps: the graph as it is shown, and the arithmetic at each edge."""
