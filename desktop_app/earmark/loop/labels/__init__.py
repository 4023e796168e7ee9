"""Label sets: the tasks whose answers are classes."""
