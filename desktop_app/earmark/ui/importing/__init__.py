"""Bringing files in, and the questions that some of them raise."""
