"""Steps that keep a run's seed, its provenance and its joined tables."""

import json
import secrets
from pathlib import Path
from typing import Any

import pandas as pd

from hapsmith.core.storage import write_atomically
from hapsmith.pipeline.provenance import provenance
from hapsmith.pipeline.steps.files import Gathered, Outputs


def keep_seed(configured: int | None, kept: Path) -> None:
    """One that was drawn is kept apart too, so that no rerun draws another."""
    drawn = kept.with_name("drawn_seed.txt")
    if configured is None and not (drawn.exists() and drawn.read_text().strip()):
        write_atomically(drawn, f"{secrets.randbits(128)}\n", mode=0o600)
    write_atomically(kept, drawn.read_text() if configured is None else f"{configured}\n", 0o600)


def record_provenance(settings: dict[str, Any], checksums: dict[str, str]) -> Outputs:
    return {"record": json.dumps(provenance(settings, checksums), indent=2) + "\n"}


def collect_table(parts: Gathered, table: str) -> Outputs:
    return {"joined": parts.get(table, pd.DataFrame(columns=["value"]))}
