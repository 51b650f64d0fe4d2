"""What a model of text can do besides train: write, and show its heads and word vectors."""
