"""Scripts and the guided tour that plays one; questions, exercises, puzzles and the drill."""
