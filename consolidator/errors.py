"""Failures that the user can mend. Anything else is a bug."""


class UserError(Exception):
    """The message names the cause and is shown as it is."""


class BadRecordError(ValueError):
    """One input record cannot be read. It is counted, and the rest lands."""
