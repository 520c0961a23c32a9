"""Failures that the user can put right. The workflow prints them as one message."""


class HapsmithError(Exception):
    """The message names the cause and, where there is one, the remedy."""


class InputError(HapsmithError):
    """A file or a setting is wrong."""


class FetchError(HapsmithError):
    """A download did not arrive whole."""


class DivergenceError(HapsmithError):
    """Training went out of control."""
