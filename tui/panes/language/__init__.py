"""The panes of a language model; and those of attention and word vectors, in any model."""
