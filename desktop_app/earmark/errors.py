"""The one exception that reaches users as a message instead of a traceback."""


class EarmarkError(Exception):
    """A fault in the input or the surroundings: one plain sentence that names the file and the cause."""


class UnwritableError(EarmarkError):
    """The disk is full, read-only or gone."""


def explain(error: EarmarkError | OSError) -> str:
    """The sentence to show for a fault that the user can do something about."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return str(error)
