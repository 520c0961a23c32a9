"""Put the workflow inside the wheel's package, at the same relative paths as in a clone."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

CARRIED = (
    "Snakefile",
    "workflow",
    "profiles",
    "config",
    "envs",
    "resources/sources.yaml",
    "scripts/run_step.py",
)


class CarryWorkflow(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        if version != "editable":
            for path in (path for pattern in CARRIED for path in root.glob(pattern)):
                build_data["force_include"][str(path)] = f"hapsmith/{path.relative_to(root)}"
