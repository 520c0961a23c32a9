import sys
import time
from pathlib import Path
from urllib.parse import unquote

from snakemake.exceptions import WorkflowError

# In a clone the package lies among the scripts, and need not be installed.
sys.path.insert(
    0,
    str(
        Path(
            workflow.current_basedir.join("../../scripts").get_path_or_uri(secret_free=True)
        ).resolve()
    ),
)

from hapsmith.errors import InputError
from hapsmith.figures.catalogue import FIGURES, NEURAL, STAGES, figures_for
from hapsmith.pipeline.config import refuse_repeated_keys, resolve_config
from hapsmith.pipeline.freshness import Freshness, stop_at_config
from hapsmith.pipeline.journal import Journal
from hapsmith.pipeline.layout import caption, fingerprint
from hapsmith.pipeline.messages import errors_since, release_message
from hapsmith.pipeline.plan import OPTIONAL_STAGES, Plan, any_of, results_of
from hapsmith.pipeline.sources import files_in
from hapsmith.risk import NETWORK

try:
    refuse_repeated_keys(workflow.configfiles)
    plan = Plan(resolve_config(config))
    plan.sources.refuse_absent_files()
except InputError as error:
    note = stop_at_config(workflow, Path(results_of(str(config.get("name", "demo")))))
    raise WorkflowError(f"{error}{note}") from None

sources = plan.sources
STARTED = time.time()
HALF_THE_CORES = max(1, workflow.cores // 2)
RESULTS = plan.results
ENVIRONMENT = "../../envs/hapsmith.yaml"
OPENED = f"{RESULTS}/journal/opened"
SEED = f"{RESULTS}/seed.txt"
DECISION = f"{RESULTS}/release_decision.tsv"
RECEIPT = f"{RESULTS}/release_files.txt"
CANDIDATE = f"{RESULTS}/candidates/{{model}}"
REFERENCE = f"{RESULTS}/cohort/reference"
SCORED_STORE = f"{RESULTS}/cohort/scored"
SCORED_COHORT = [SCORED_STORE] if sources.scored_cohort else []
MODEL = f"{RESULTS}/models/{{model}}"
FIT_TABLES = f"{RESULTS}/tables/fit/{{model}}"
SETS = {name: f"{RESULTS}/cohort/{name}" for name in ("train", "validation", "test")}
GENOMES = {
    "vcf": f"{RESULTS}/genomes/{{model}}.vcf.gz",
    "index": f"{RESULTS}/genomes/{{model}}.vcf.gz.tbi",
    "phenotypes": f"{RESULTS}/genomes/{{model}}.phenotypes.tsv",
    "store": f"{RESULTS}/artificial/{{model}}",
}
freshness = Freshness(workflow, Journal(Path(RESULTS)), OPENED)


def given(files):
    """The journal goes by the content of the user's files, so their dates do not count."""
    if isinstance(files, dict):
        return dict(zip(files, given(files.values())))
    return [path if sources.is_made_by_a_job(path) else ancient(path) for path in files]


def candidate_of(wildcards):
    """What a model would release. One that never could is measured whole."""
    return candidates_of([wildcards.model])[0]


def candidates_of(models):
    return [
        (CANDIDATE if model in plan.filtered else GENOMES["store"]).format(model=model)
        for model in models
    ]


PHENOTYPES = given(sources.phenotypes)
PUBLIC_SITES = given(files_in(plan.config["release"], ("public_sites",)))


def log_of(job):
    return f"{RESULTS}/logs/{job}.log"


def benchmark_of(job):
    return f"{RESULTS}/benchmarks/{job}.tsv"


def memory(megabytes):
    """Doubles with each retry."""
    return lambda wildcards, attempt: megabytes * 2 ** (attempt - 1)


def kind_of(wildcards):
    return plan.kinds[wildcards.model]


def options_of(wildcards):
    return plan.options(wildcards.model)


def parts_of(wildcards):
    jobs = sources.chunk_jobs
    cut = kind_of(wildcards) in ("forest", *NEURAL) and not options_of(wildcards).get("trait")
    shares = [f"{share}-of-{jobs}" for share in range(1, jobs + 1)]
    parts = ["outline", *shares] if cut and jobs > 1 else []
    return [f"{RESULTS}/chunks/{wildcards.model}/{part}" for part in parts]


def fitting_threads(wildcards):
    """Only a whole open forest needs every core. The GAN uses one, and the RBM leaves it that one."""
    if kind_of(wildcards) == "forest":
        is_open = options_of(wildcards)["min_count"] == 0
        return workflow.cores if is_open and not parts_of(wildcards) else HALF_THE_CORES
    if kind_of(wildcards) != "rbm":
        return 1
    return max(1, min(4, workflow.cores - len(plan.of_kind("gan"))))


def people_of(wildcards):
    """The controls make one person for each donor, whatever the others make."""
    return None if wildcards.model in plan.added_controls else plan.config["artificial_people"]


def traits_of(wildcards):
    return {
        "names": list(map(unquote, plan.traits)),
        "covariates": plan.config["risk"]["covariates"],
    }


def learned_trait(wildcards):
    return PHENOTYPES if options_of(wildcards).get("trait") else {}


def phenotypes_to_attack(wildcards):
    """The copy has the donors' own, which shows that the attacks on traits work."""
    if not plan.traits or wildcards.model not in (plan.copy, *plan.filtered):
        return {}
    drawn = (
        {} if wildcards.model == plan.copy else {"drawn": GENOMES["phenotypes"].format(**wildcards)}
    )
    return PHENOTYPES | drawn


def model_names(wildcards):
    return [model["name"] for model in plan.models.values()]


def stages_of(wildcards):
    return plan.stages if wildcards.page == "index" else [wildcards.page]


def figures_of(stages):
    return figures_for(stages, plan.kinds.values())


def page_of(stage):
    """For a target that was asked for by name, and so must say why it cannot run."""

    def page(wildcards):
        if stage not in (*plan.stages, *OPTIONAL_STAGES):
            raise WorkflowError(f"The target {stage} needs {STAGES[stage].needs} in the config.")
        return f"{RESULTS}/figures/{stage}.html"

    return page


def reported_figure(name):
    entry = FIGURES[name]
    return report(
        f"{RESULTS}/figures/{name}.png",
        caption=f"../report/{name}.rst",
        category=entry.section,
        labels={"figure": entry.title},
    )
