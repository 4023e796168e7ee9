"""The desk: the batch, the item in hand, and the editors that answer it."""
