"""Steps that keep a run's seed, its provenance and its joined tables."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from hapsmith.core.seeds import derive_seed
from hapsmith.core.storage import write_atomically
from hapsmith.pipeline.provenance import provenance
from hapsmith.pipeline.secret import read_secret
from hapsmith.pipeline.steps.files import Gathered, Outputs


def keep_seed(configured: int | None, secret: Path | None, kept: Path) -> None:
    """Without one in the config it follows from the secret, so that one file brings both."""
    drawn = secret and derive_seed(0, read_secret(secret), "seed")
    write_atomically(kept, f"{drawn if configured is None else configured}\n", mode=0o600)


def record_provenance(settings: dict[str, Any], checksums: dict[str, str]) -> Outputs:
    return {"record": json.dumps(provenance(settings, checksums), indent=2) + "\n"}


def collect_table(parts: Gathered, table: str) -> Outputs:
    return {"joined": parts.get(table, pd.DataFrame(columns=["value"]))}
