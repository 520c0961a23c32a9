"""The step that runs the L0 simulation study on one seed."""

from hapsmith.core.seeds import Seeds
from hapsmith.pipeline.steps.files import Outputs
from hapsmith.risk.study import Study, norm_shapes, run_replicate


def study_replicate(study: Study, replicate: str, seeds: Seeds) -> Outputs:
    tables = run_replicate(study, seeds("study", replicate))
    return {"tables": tables | ({"l0_norms": norm_shapes()} if replicate == "1" else {})}
