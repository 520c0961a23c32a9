"""What an RBM has learned, and what the start of its chains does to privacy loss."""

from dataclasses import replace

import numpy as np
import pandas as pd

from hapsmith.checks.aats import privacy_loss
from hapsmith.checks.comparison import MAX_PEOPLE, Comparison
from hapsmith.cohort.cohort import Cohort, broad_groups
from hapsmith.core.arrays import evenly_spaced
from hapsmith.core.findings import Findings
from hapsmith.generators.rbm.model import Rbm
from hapsmith.stats.pca import PCA, dense_scores

SHOWN_UNITS = 40


def check_chain_starts(model: Rbm, comparison: Comparison) -> Findings:
    """Validation people, whom no model is trained on, serve as the separate sampling set."""
    count = min(comparison.test.columns, 2 * MAX_PEOPLE)
    starts = {
        "noise": None,
        "training people": comparison.train,
        "separate people": comparison.validation,
    }
    rows = []
    for name, alleles in starts.items():
        if alleles is None or alleles.columns:
            # The loss is measured against the first training people, so chains start from those.
            first = alleles.transpose()[:count] if alleles else None
            artificial = model.run_chains(first, count, comparison.seed).transpose()
            rows.append(privacy_loss(replace(comparison, artificial=artificial)).assign(start=name))
    return Findings(tables={"rbm_starts": pd.concat(rows)})


def check_hidden_units(model: Rbm, train: Cohort, rng: np.random.Generator) -> Findings:
    shown = train.take_people(evenly_spaced(len(train.people), MAX_PEOPLE))
    groups = broad_groups(shown.people).replace("", "unlabelled").repeat(2).to_numpy()
    means = model.hidden_means(shown.alleles.transpose())
    maps = {
        "PCA": PCA.fit(shown.alleles, 2, rng).project(shown.alleles),
        "hidden space": dense_scores(means, 2),
    }
    points = pd.concat(
        pd.DataFrame({"map": name, "group": groups, "x": scores[:, 0], "y": scores[:, 1]})
        for name, scores in maps.items()
    )
    by_group = pd.DataFrame(means).groupby(groups).mean()
    if len(by_group) < 2:
        return Findings(tables={"rbm_hidden_space": points})
    telling = by_group[by_group.var().nlargest(SHOWN_UNITS).index]
    ordered = telling[telling.idxmax().sort_values(kind="stable").index]
    units = ordered.reset_index(names="group").melt(
        "group", var_name="unit", value_name="activation"
    )
    return Findings(tables={"rbm_hidden_space": points, "rbm_hidden_units": units})
