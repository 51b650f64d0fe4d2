"""What the panes that look inside convolution, embeddings and recurrence show."""
