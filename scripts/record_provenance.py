"""Record the config, the versions and the inputs' checksums."""

import json

from hapsmith.pipeline.job import running
from hapsmith.pipeline.provenance import provenance

snakemake: object

with running(snakemake) as job:
    record = provenance(job.params["settings"], job.record.digests)
    job.output["record"].write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")
