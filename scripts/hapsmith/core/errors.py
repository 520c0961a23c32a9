"""Failures that the user can put right. The workflow prints them as one message."""

import difflib
from collections.abc import Collection


class HapsmithError(Exception):
    """The message names the cause and, where there is one, the remedy."""


class InputError(HapsmithError):
    """A file or a setting is wrong."""


class TraitError(InputError, ValueError):
    """A trait cannot be fitted. scikit-learn expects a ValueError of that."""


class FetchError(HapsmithError):
    """A download did not arrive whole."""


class ProgramError(HapsmithError):
    """Another program failed."""


class DivergenceError(HapsmithError):
    """Training went out of control."""


def suggestion(word: str, known: Collection[str]) -> str:
    close = difflib.get_close_matches(word.lower(), known, n=1)
    return f"Did you mean {close[0]!r}?" if close else f"The choices are {', '.join(known)}."
