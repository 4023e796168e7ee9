"""Classifiers of single sounds, and pronunciation variants."""
