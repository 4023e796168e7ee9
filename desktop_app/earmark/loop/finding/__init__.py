"""Ways to an utterance outside the batch: the table, search and review."""
