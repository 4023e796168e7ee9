"""Earmark: transcribe a language that no recogniser knows."""

__version__ = "0.1.0"
