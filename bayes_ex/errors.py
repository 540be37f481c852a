"""Commands show this one error without a traceback."""


class UserError(Exception):
    """The user can put this right. The message names the cause and the next step."""
