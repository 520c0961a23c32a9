"""Checksums of input files, kept so that a huge file is read again only when it was written."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

from hapsmith.core.storage import sha256, write_atomically

SMALLEST_CACHED = 1 << 24


def file_digest(path: Path, cache: Path) -> str:
    """Its SHA-256. A copy can bring an old modification time along, but not an old change time."""
    status = path.stat()
    if status.st_size < SMALLEST_CACHED:
        return sha256(path)
    state = [status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]
    entry = cache / hashlib.sha256(bytes(path.resolve())).hexdigest()
    if entry.exists() and (known := json.loads(entry.read_text()))["state"] == state:
        return known["digest"]
    digest = sha256(path)
    # Someone may look at results that they cannot write to.
    with suppress(PermissionError):
        write_atomically(entry, json.dumps({"state": state, "digest": digest}))
    return digest
