"""Seeds that depend on a run's seed and a purpose, and never on the order of jobs."""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from hapsmith.core.arrays import Words


def derive_seed(seed: int, *purpose: object) -> int:
    """A 63-bit seed from which `seed` cannot be worked out."""
    digest = hashlib.sha256("/".join(map(str, (seed, *purpose))).encode()).digest()
    return int.from_bytes(digest[:8], "little") >> 1


@dataclass(frozen=True)
class Seeds:
    """A run's randomness. Call it with a purpose for a seed that protects nobody."""

    seed: int
    secret: str = field(default="", repr=False)

    def __call__(self, *purpose: object) -> int:
        return derive_seed(self.seed, *purpose)

    def noise(self, donors: Words, model: str, options: Mapping[str, Any]) -> Callable[..., int]:
        """Seeds, by purpose, for the noise that protects these donors' alleles in one model.

        Other donors or options get other noise, or it would cancel between two releases.
        """
        facts = hashlib.sha256(donors.data).hexdigest(), model, json.dumps(options, sort_keys=True)
        return partial(derive_seed, self(), self.secret, *facts)
