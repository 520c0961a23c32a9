"""The secret behind all noise that protects donors. A config's seed could be guessed."""

import re
import secrets
from pathlib import Path

from hapsmith.errors import InputError
from hapsmith.storage import write_atomically

SECRET = "secret.txt"


def draw_secret(path: Path) -> None:
    """Once: one that is there already is kept."""
    if not path.exists():
        write_atomically(path, f"{secrets.token_hex(32)}\n", mode=0o600)


def read_secret(path: Path) -> str:
    text = path.read_text(encoding="utf-8-sig", errors="replace").strip().lower()
    if not re.fullmatch(r"[0-9a-f]{32,}", text):
        raise InputError(
            f"{path} is not a secret: it must hold 32 or more hexadecimal digits, as the {SECRET} "
            "of an earlier run does."
        )
    return text
