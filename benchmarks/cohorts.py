"""Cohorts with known groups, real and simulated."""

import os
import zlib
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

import clusteralign as ca
from clusteralign.core.frames import as_mutations

Cohort = tuple[pd.DataFrame, pd.Series]


def data(name: str) -> Path:
    """A file or folder of the evaluation data."""
    if not (path := Path(os.environ.get("CLUSTERALIGN_DATA", "."), name)).exists():
        raise SystemExit(f"These benchmarks need CLUSTERALIGN_DATA to name a folder that holds {name}.")
    return path


def _evaluation(matrix: str | None, labels: str) -> tuple[pd.DataFrame | None, pd.Series]:
    X = pd.read_csv(data("evaluation") / matrix, sep="\t", index_col=0).T.astype(np.float32) if matrix else None
    return X, pd.read_csv(data("evaluation") / labels, sep="\t", index_col=0).iloc[:, 0]


def about(name: str) -> pd.DataFrame:
    """The table of a cohort's samples."""
    return pd.read_csv(data(f"cohorts/{name}.samples.tsv"), sep="\t", index_col=0).rename(index=str)


@cache
def cohort(name: str) -> Cohort:
    """One of the cohorts in `catalog.tsv`, with its known classes."""
    X = pd.read_csv(data(f"cohorts/{name}.tsv.gz"), sep="\t", index_col=0).T.astype(np.float32)
    return X, about(name)["label"].reindex(X.index)


@cache
def tcga_sources() -> dict:
    """The TCGA mutation tables, converted once in each process."""
    return {name: as_mutations(M) for name, M in ca.datasets.tcga_mutations().items()}


def panel() -> pd.Series:
    """The panel's cohorts, and whether each was set aside: every third one."""
    names = pd.read_csv(data("cohorts/catalog.tsv"), sep="\t").query("panel")["name"]
    return pd.Series(np.arange(len(names)) % 3 == 2, names.to_numpy())


def derived(name: str) -> dict[str, Cohort]:
    """More tasks from one cohort: some of its samples, of its features, and of its classes."""
    (X, truth), rng = cohort(name), np.random.default_rng(zlib.crc32(name.encode()))
    rows = {"70% of the samples": rng.random(len(X)) < 0.7}
    if len(classes := truth.value_counts()) > 2:
        rows["without the largest class"] = truth != classes.index[0]
        rows["two classes"] = truth.isin(rng.choice(classes.index[:4], 2, replace=False))
    tasks = {task: (X[kept], truth[kept]) for task, kept in rows.items() if kept.sum() >= 25}
    return tasks | {"30% of the features": (X.loc[:, rng.random(X.shape[1]) < 0.3], truth)}


def real() -> dict[str, Cohort]:
    """The four evaluation sets. Labels may be missing for some samples."""
    found = {
        "pan-cancer ATAC": (ca.datasets.pancancer_atac_pcs(), ca.datasets.paper_clinical("pancancer")["acronym"]),
        "BRCA ATAC": (ca.datasets.brca_atac(), _evaluation(None, "tcga_brca_atac_samples.tsv")[1]),
        "BRCA RNA": _evaluation("tcga_brca_rna_6000anova.tsv.gz", "tcga_brca_rna_samples.tsv"),
        "single-cell ATAC": _evaluation("scatac_donorBM0828_counts.tsv.gz", "scatac_donorBM0828_labels.tsv"),
    }
    return {name: (X, truth.reindex(X.index)) for name, (X, truth) in found.items()}


REAL_K = {"pan-cancer ATAC": 22, "BRCA ATAC": 4, "BRCA RNA": 5, "single-cell ATAC": 7}


def _embedded(points: np.ndarray, truth: np.ndarray, rng: np.random.Generator, width: int = 1500) -> Cohort:
    """Low-dimensional `points`, turned into `width` features with unit noise."""
    axes = np.linalg.qr(rng.normal(size=(width, points.shape[1])))[0]
    return pd.DataFrame(points @ axes.T + rng.normal(size=(len(points), width))), pd.Series(truth)


def simulated(seed: int) -> dict[str, Cohort]:
    """Groups of awkward sizes and shapes."""
    rng, n = np.random.default_rng(seed), 360
    thirds, halves, fourths = np.arange(n) % 3, np.arange(n) % 2, np.arange(n) % 4
    angle = rng.uniform(0, 2 * np.pi, n)
    tree = np.array([[-20, 6, 0], [-20, -6, 0], [20, 0, 6], [20, 0, -6]])
    logs, truth = ca.simulate.matrix(n, 1500, 3, separation=14, random_state=seed)
    return {
        "unequal": ca.simulate.matrix(n, 1500, 4, separation=11, shares=[20, 6, 2, 1], random_state=seed),
        "weak": ca.simulate.matrix(n, 1500, 4, separation=6.5, random_state=seed),
        "shared factors": ca.simulate.matrix(n, 1500, 3, separation=11, factors=[9, 7], random_state=seed),
        "elongated": _embedded(np.c_[rng.normal(0, 16, n), 11 * thirds], thirds, rng),
        "nested in a tree": _embedded(tree[fourths] + rng.normal(0, 2, (n, 3)), fourths, rng),
        "one inside another": _embedded(np.c_[np.cos(angle), np.sin(angle)] * 22 * halves[:, None], halves, rng),
        "unequal spreads": _embedded(
            np.eye(3, 8)[thirds] * 16 + rng.normal(size=(n, 8)) * np.array([1, 2.5, 5])[thirds, None], thirds, rng
        ),
        "counts, depth 30-fold": (ca.simulate.counts(logs, np.geomspace(5, 150, n), random_state=seed), truth),
    }


def agreement(truth: pd.Series, labels: np.ndarray) -> float:
    """ARI on the samples whose group is known."""
    from sklearn.metrics import adjusted_rand_score

    known = truth.notna().to_numpy()
    return float(adjusted_rand_score(truth[known].astype(str), labels[known]))
