"""Seeds that depend on a run's seed and a purpose, and never on the order of jobs."""

import hashlib


def derive_seed(seed: int, *purpose: object) -> int:
    """A 63-bit seed from which `seed` cannot be worked out."""
    digest = hashlib.sha256("/".join(map(str, (seed, *purpose))).encode()).digest()
    return int.from_bytes(digest[:8], "little") >> 1
