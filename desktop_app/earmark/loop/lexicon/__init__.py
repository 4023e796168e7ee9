"""The words of a project, their generated variants, and where those were said."""
