"""The step that says no at once, where no audit could pass."""

from pathlib import Path

from hapsmith.pipeline.steps.files import Outputs
from hapsmith.release.folder import supersede
from hapsmith.release.verdicts import stated


def refuse_release(models: list[str], too_few: dict[str, str], results: Path) -> Outputs:
    supersede(results)
    decision = stated({model: {"verdict": "inconclusive", **too_few} for model in models})
    return {"decision": decision, "receipt": ""}
