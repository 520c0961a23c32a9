"""Fit the peers of benchmarks/risk.py. It runs in their environment: adelie needs NumPy 1."""

import sys
import time
from pathlib import Path

import abess
import adelie
import numpy as np

TRAINING_SHARE = 0.8


def lasso(genotypes, trait, threads, penalties=None):
    """The path on standardised sites. Penalising by each site's spread spares a scaled copy."""
    binary = set(trait) <= {0, 1}
    return adelie.grpnet(
        adelie.matrix.dense(genotypes, n_threads=threads),
        (adelie.glm.binomial if binary else adelie.glm.gaussian)(trait, dtype=np.float32),
        penalty=SPREADS,
        lmda_path=penalties,
        lmda_path_size=40,
        min_ratio=0.01,
        tol=1e-6,
        newton_tol=1e-5,
        irls_tol=1e-5,
        n_threads=threads,
        progress_bar=False,
    )


def least_squares(genotypes, trait, sites):
    effects, columns = np.zeros(genotypes.shape[1]), genotypes[:, sites]
    effects[sites] = np.linalg.lstsq(columns - columns.mean(axis=0), trait, rcond=1e-4)[0]
    return effects


def validation_errors(trait, predictions):
    if set(trait) <= {0, 1}:
        return (np.logaddexp(0, predictions) - trait * predictions).mean(axis=1)
    return (trait - predictions).var(axis=1)


if __name__ == "__main__":
    folder, threads, with_abess = Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3] == "True"
    everyone = np.asfortranarray(np.load(folder / "genotypes.npy"), np.float32)
    trait, cut = (
        np.load(folder / "trait.npy").astype(np.float32),
        int(TRAINING_SHARE * len(everyone)),
    )
    train, held = np.asfortranarray(everyone[:cut]), np.asfortranarray(everyone[cut:])
    SPREADS = everyone.std(axis=0).clip(min=0.01)

    # Only the path and its validation are timed: not the conversion, and not the refit.
    started = time.perf_counter()
    path = lasso(train, trait[:cut], threads)
    predictions = path.betas @ held.T + path.intercepts[:, None]
    best = validation_errors(trait[cut:], predictions).argmin()
    found = {"adelie_seconds": time.perf_counter() - started}
    whole = lasso(everyone, trait, threads, path.lmdas)
    found["adelie"] = whole.betas[min(best, whole.betas.shape[0] - 1)].toarray()[0]

    if with_abess:
        steps = [at for at in range(whole.betas.shape[0]) if 0 < whole.betas[at].nnz < 200]
        refits = [least_squares(train, trait[:cut], path.betas[at].indices) for at in steps]
        best = steps[validation_errors(trait[cut:], np.array(refits) @ held.T).argmin()]
        found["relaxed"] = least_squares(everyone, trait, whole.betas[best].indices)
        started = time.perf_counter()
        model = abess.LinearRegression(path_type="gs", s_max=30, thread=threads)
        found["abess"] = model.fit(everyone, trait).coef_
        found["abess_seconds"] = time.perf_counter() - started
    np.savez(folder / "found.npz", **found)
