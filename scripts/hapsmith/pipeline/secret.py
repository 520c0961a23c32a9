"""The secret behind all noise that protects donors. A config's seed could be guessed."""

import re
import secrets
from pathlib import Path

from hapsmith.core.errors import InputError
from hapsmith.core.storage import write_atomically

SECRET = "secret.txt"


def draw_secret(path: Path) -> None:
    """Once: one that is there already is kept."""
    if not path.exists():
        write_atomically(path, f"{secrets.token_hex(32)}\n", mode=0o600)


def read_secret(path: Path) -> str:
    return checked_secret(path.read_text(encoding="utf-8-sig", errors="replace"), str(path))


def checked_secret(text: str, source: str) -> str:
    if not re.fullmatch(r"[0-9a-f]{32,}", secret := text.strip().lower()):
        raise InputError(
            f"{source} is not a secret: it must hold 32 or more hexadecimal digits, as the "
            f"{SECRET} of an earlier run does."
        )
    return secret
