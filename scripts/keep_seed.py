"""Write the run's seed. One that was drawn is kept apart, so that no rerun draws another."""

import secrets

from hapsmith.pipeline.job import running

snakemake: object

with running(snakemake) as job:
    seed, drawn = job.params["seed"], job.output["seed"].with_name("drawn_seed.txt")
    if seed is None:
        if not drawn.exists() or not drawn.read_text().strip():
            drawn.touch(mode=0o600)
            drawn.write_text(f"{secrets.randbits(128)}\n")
        seed = int(drawn.read_text())
    job.output["seed"].touch(mode=0o600)
    job.output["seed"].write_text(f"{seed}\n")
