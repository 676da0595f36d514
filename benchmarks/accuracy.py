"""ClusterATAC on real cohorts, with K chosen and given, beside its peers and without each of its parts.

python -m benchmarks.accuracy [panel | four | derived | ablation | simulated | omics]
"""

import sys
import warnings
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import clusteralign as ca
from benchmarks import peers
from benchmarks.cohorts import REAL_K, Cohort, agreement, cohort, derived, panel, real, simulated
from benchmarks.common import show
from clusteralign.cluster.agreement import ari


def ours(X: pd.DataFrame, truth: pd.Series, k: int, seeds: int = 1, **options: Any) -> dict[str, float]:
    warnings.simplefilter("ignore")
    models = [ca.ClusterATAC(random_state=seed, **options).fit(X) for seed in range(seeds)]
    given = models[0].cut(k) if k in models[0].cuts_ else ca.ClusterATAC(k, **options).fit(X)
    row = {
        "known K": k,
        "chosen K": models[0].n_clusters_,
        "within one": abs(models[0].n_clusters_ - k) <= 1,
        "ours, K chosen": agreement(truth, models[0].labels_),
        "ours, K given": agreement(truth, given.labels_),
    }
    between = [ari(one.labels_, other.labels_) for one, other in combinations(models, 2)]
    return row | ({"between seeds": np.mean(between)} if between else {})


def with_peers(X: pd.DataFrame, truth: pd.Series, k: int, seeds: int = 1, r: bool = False) -> dict[str, float]:
    row = ours(X, truth, k, seeds)
    found = peers.in_python(X, k) | (peers.consensus_and_nmf(X, k) if r else {})
    return row | {name: agreement(truth, labels) for name, labels in found.items()}


def table(score: Any, tasks: dict[Any, Cohort], **options: Any) -> pd.DataFrame:
    jobs = (
        delayed(score)(X, truth, REAL_K.get(name, truth.nunique()), **options) for name, (X, truth) in tasks.items()
    )
    return pd.DataFrame(Parallel(2)(jobs), list(tasks)).astype(float)


def means(scores: pd.DataFrame, aside: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(
        {"all": scores.mean(), "developed on": scores[~aside].mean(), "set aside": scores[aside].mean()}
    )


def on_panel() -> None:
    scores = table(with_peers, {name: cohort(name) for name in panel().index}, seeds=2, r=peers.has_r())
    show("The panel", scores.round(2))
    show("Means over the panel", means(scores, panel().to_numpy()))


def on_four() -> None:
    show("Four more sets", table(with_peers, real(), r=peers.has_r()))


def on_derived() -> None:
    tasks = {(name, task): made for name in panel().index for task, made in derived(name).items()}
    show(
        f"{len(tasks)} derived tasks", means(table(with_peers, tasks), panel()[[name for name, _ in tasks]].to_numpy())
    )


ABLATIONS: dict[str, dict[str, Any]] = {
    "default": {},
    "with 16 Encoder-GANs": {"n_encoders": 16},
    "vectors not shortened": {"normalize": False},
    "no neighbour graph": {"mixture": "shared"},
    "published mixture in place of the tree": {"mixture": "diagonal"},
}


def ablation() -> None:
    tasks = {name: cohort(name) for name in panel().index}
    show(
        "Ablation",
        pd.DataFrame(
            {
                name: table(ours, tasks, seeds=1 + len(it.keys() & {"n_encoders"}), **it).mean()
                for name, it in ABLATIONS.items()
            }
        ).T,
    )


def on_simulated() -> None:
    scores = pd.concat(table(with_peers, simulated(seed)) for seed in range(2))
    scores["no graph, K given"] = pd.concat(table(ours, simulated(seed), mixture="shared") for seed in range(2))[
        "ours, K given"
    ].to_numpy()
    show("Awkward shapes", scores.groupby(level=0, sort=False).mean().round(2))


def several_omics() -> None:
    omics, pam50, rng = ca.datasets.brca_omics(), ca.datasets.brca_clinical()["PAM50"], np.random.default_rng(0)
    rna, M = omics["rna"], ca.datasets.tcga_mutations()["BRCA"]
    M = M[M.index.isin(rna.index)]
    inputs = omics | {
        "all three": omics,
        "all three; 30% lack RNA": {"mirna": omics["mirna"], **omics, "rna": rna.sample(frac=0.7, random_state=0)},
        "RNA and mutations": {"rna": rna, "mutations": M},
        "RNA and shuffled mutations": {"rna": rna, "mutations": M.set_axis(rng.permutation(M.index))},
        "RNA and noise": {"rna": rna, "noise": pd.DataFrame(rng.normal(size=rna.shape), rna.index)},
    }
    show("Several omics, against PAM50", table(ours, {name: (X, pam50[rna.index]) for name, X in inputs.items()}))


PARTS = {
    "panel": on_panel,
    "four": on_four,
    "derived": on_derived,
    "ablation": ablation,
    "simulated": on_simulated,
    "omics": several_omics,
}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
