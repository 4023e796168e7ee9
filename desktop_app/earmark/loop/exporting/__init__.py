"""Taking work out of a project. Restricted recordings stay out of all of it."""
