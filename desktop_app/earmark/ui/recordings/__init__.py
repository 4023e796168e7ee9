"""The list of a project's recordings, and finding those that have moved."""
