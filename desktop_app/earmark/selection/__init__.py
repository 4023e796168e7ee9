"""Strategies that choose which items to label next."""
