"""Classifiers that label utterances by their words."""
