"""Backups of a project: making them, thinning them out, a second drive, and restoring."""
