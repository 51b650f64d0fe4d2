"""What the panes about convolution, embeddings and recurrence show."""
