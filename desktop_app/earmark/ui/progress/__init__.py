"""Knowing when to stop: the learning curve, where the errors are, and the strategies compared."""
