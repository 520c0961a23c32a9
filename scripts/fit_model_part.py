"""Draw a long model's outline, or fit a share of its chunks."""

from hapsmith.cohort.cohort import Cohort
from hapsmith.generators.choice import choose_generator
from hapsmith.generators.chunked import Chunked, Part
from hapsmith.generators.cohorts import training_data
from hapsmith.pipeline.job import running

snakemake: object

with running(snakemake) as job:
    data = training_data(Cohort.load(job.input["train"]), Cohort.load(job.input["validation"]))
    generator, options = choose_generator(job.params["kind"], job.params["options"], data)
    folder, seed = job.output["parts"], job.noise_seed("fit")
    folder.mkdir(parents=True, exist_ok=True)
    # Otherwise the folder stays empty, and fit_model does it whole.
    if issubclass(generator, Chunked) and generator.count_chunks(data, options) > 1:
        if "share" in job.wildcards:
            outline = Part.load(job.input["outline"] / "part")
            place, jobs = map(int, job.wildcards["share"].split("-of-"))
            checkpoint = job.progress / "model.checkpoint"
            parts = generator.fit_share(data, options, seed, outline, (place - 1, jobs), checkpoint)
            for chunk, part in parts:
                part.save(folder / f"{chunk:06d}")
        else:
            generator.outline(data, options, seed).save(folder / "part")
