"""The one kind of error that Weldline raises for bad input."""


class WeldlineError(ValueError):
    """Bad input or a failed read or write. The message names the cause, and is fit to show."""
