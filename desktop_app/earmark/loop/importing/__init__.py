"""Bringing files into a project. A second import adds what is new and duplicates nothing."""
