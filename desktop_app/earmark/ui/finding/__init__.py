"""The table of all utterances, search, review and the list of models."""
