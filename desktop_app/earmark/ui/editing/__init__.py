"""Boundaries, speakers, notes, history and undo."""
