"""The log-rank test beside the published p-values and lifelines, and the ClusterATAC paper's clinical comparison.

`python -m benchmarks.survival speed`, `... published` or `... clinical` runs one part.
"""

import sys

import numpy as np
import pandas as pd
from lifelines.statistics import multivariate_logrank_test

import clusteralign as ca
from benchmarks.common import measure, show
from clusteralign.survival.outcomes import outcomes

AUTHORS = {
    ("pancancer", "ae"): 8.6e-5,
    ("pancancer", "kmeans"): 8.8e-5,
    ("pancancer", "spectral"): 3.9e-5,
    ("brca", "clusteratac"): 5.2e-4,
    ("brca", "ae"): 0.022,
    ("brca", "kmeans"): 0.031,
}
FEATURES = {
    "age_at_initial_pathologic_diagnosis": "age",
    "pathologic_stage": "stage",
    "pathologic_T": "T",
    "pathologic_N": "N",
    "pathologic_M": "M",
}


def published() -> pd.DataFrame:
    rows = {}
    for (data, method), theirs in AUTHORS.items():
        labels, clinical = ca.datasets.paper_labels(data)[method], ca.datasets.paper_clinical(data)
        test = ca.logrank(labels, clinical, max_permutations=1_000_000)
        rows[f"{data}, {method}"] = {
            "authors": theirs,
            "ours": test.p_value,
            "95% interval": "{:.2g} to {:.2g}".format(*test.interval),
            "permutations": f"{test.n_permutations:,}",
            "asymptotic": test.p_asymptotic,
        }
    return pd.DataFrame.from_dict(rows, orient="index")


def rate(data: str, method: str) -> dict[str, float]:
    """Whole calls on both sides: ours includes the join and the checks."""
    labels, clinical = ca.datasets.paper_labels(data)[method], ca.datasets.paper_clinical(data)
    table, rng = outcomes(labels, clinical).table, np.random.default_rng(0)
    time, event, codes = table["time"].to_numpy(), table["event"].to_numpy(), table["subtype"].cat.codes.to_numpy()
    ours = measure(lambda: ca.logrank(labels, clinical))
    loop = measure(lambda: [multivariate_logrank_test(time, rng.permutation(codes), event) for _ in range(100)])
    each, theirs = ours.seconds / ours.result.n_permutations, loop.seconds / 100
    return {
        "ours, per second": round(1 / each),
        "lifelines, per second": round(1 / theirs),
        "ratio": round(theirs / each),
    }


def clinical_comparison() -> pd.DataFrame:
    labels, clinical = ca.datasets.paper_labels("brca"), ca.datasets.paper_clinical("brca").rename(columns=FEATURES)
    receptors = ca.read_clinical(ca.datasets.fetch("annotation/brca_biotab.txt"))
    receptors = receptors[["er_status_by_ihc", "her2_status_by_ihc"]].set_axis(["ER", "HER2"], axis=1)
    columns = [
        *FEATURES.values(),
        *(column for _, column in receptors.where(receptors.isin(["Positive", "Negative"])).items()),
    ]
    tables = {method: ca.clinical_enrichment(labels[method], clinical, columns) for method in labels}
    return pd.concat(tables, axis=1).swaplevel(axis=1).loc[[*FEATURES.values(), "ER", "HER2"]]


def speed() -> pd.DataFrame:
    rates = {
        "BRCA, 1,031 patients, K = 5": rate("brca", "clusteratac"),
        "pan-cancer, 401 patients, K = 22": rate("pancancer", "clusteratac22"),
    }
    return pd.DataFrame.from_dict(rates, orient="index").map("{:,}".format)


if __name__ == "__main__":
    parts = sys.argv[1:] or ["speed", "published", "clinical"]
    if "speed" in parts:
        show("Permutations a second", speed())
    if "published" in parts:
        show("Permutation p-values of the authors' labels", published())
    if "clinical" in parts:
        comparison = clinical_comparison()
        for column in "p_value", "p_asymptotic", "effect_size":
            show(f"BRCA clinical features: {column}", comparison[column])
