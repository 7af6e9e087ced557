"""The one error that users are meant to see."""


class UserError(Exception):
    """Bad usage or input. Its message is one line that names the cause; the exit status is 2."""
