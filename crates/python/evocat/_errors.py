"""What evocat raises."""


class Error(Exception):
    """Something went wrong: the disk, another process that holds the lock, a command oracle."""

    __module__ = "evocat"


class InputError(Error, ValueError):
    """A fault in the settings, the data or an argument. Nothing was changed."""

    __module__ = "evocat"
