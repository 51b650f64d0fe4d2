"""The training loop, and what makes it quick: batches, sparse updates and cost estimates."""
