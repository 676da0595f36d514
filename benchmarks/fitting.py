"""The time and memory of a ClusterATAC fit, beside its peers. `--small` tries the script on small data."""

import sys

import numpy as np
import pandas as pd
from clusteralign.cluster.selection import N_RESAMPLES
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score

import clusteralign as ca
from benchmarks.cohorts import real
from benchmarks.common import measure, show


def wide(n_features: int) -> pd.DataFrame:
    X, truth = ca.simulate.matrix(401, n_features, 22, separation=n_features**0.5 / 5)
    work = {
        "ClusterATAC": lambda: ca.ClusterATAC(22).fit(X).labels_,
        'ClusterATAC, K = "auto"': lambda: ca.ClusterATAC().fit(X).labels_,
        "PCA to 200, then K-means": lambda: KMeans(22, n_init=10, random_state=0).fit_predict(
            PCA(200, random_state=0).fit_transform(X.to_numpy())
        ),
        "ClusterATAC.paper": lambda: ca.ClusterATAC.paper(22).fit(X).labels_,
    }
    runs = {name: measure(fit) for name, fit in work.items()}
    rows = {
        name: [run.seconds, run.peak_mb / 1e3, adjusted_rand_score(truth, run.result)] for name, run in runs.items()
    }
    return pd.DataFrame(rows, ["seconds", "GB beyond the matrix", "ARI"]).T


def consensus_choice(values: np.ndarray, counts: range, n_init: int) -> int:
    """Consensus K-means: the K whose consensus matrix has the fewest ambiguous pairs."""
    rng, n, ambiguous = np.random.default_rng(0), len(values), {}
    for k in counts:
        together, drawn = np.zeros((2, n, n))
        for resample in range(N_RESAMPLES):
            rows = rng.permutation(n)[: int(0.8 * n)]
            labels = KMeans(k, n_init=n_init, random_state=resample).fit_predict(values[rows])
            together[np.ix_(rows, rows)] += labels[:, None] == labels
            drawn[np.ix_(rows, rows)] += 1
        ambiguous[k] = np.mean(np.abs(together / drawn.clip(1) - 0.5) < 0.4)
    return min(ambiguous, key=ambiguous.__getitem__)


def choosing_k(X: pd.DataFrame) -> pd.DataFrame:
    counts, values = range(2, 11), np.ascontiguousarray(X)
    runs = {
        "ClusterATAC": measure(lambda: ca.ClusterATAC(counts).fit(X).n_clusters_),
        "consensus K-means, 1 start": measure(lambda: consensus_choice(values, counts, 1)),
        "consensus K-means, 3 starts": measure(lambda: consensus_choice(values, counts, 3)),
    }
    return pd.DataFrame({name: {"seconds": run.seconds, "K": run.result} for name, run in runs.items()}).T


if __name__ == "__main__":
    small = "--small" in sys.argv
    ca.ClusterATAC(2).fit(ca.simulate.matrix(30, 50)[0])  # imports are not timed
    show("Choosing K in 2..10, BRCA RNA", choosing_k(real()["BRCA RNA"][0].iloc[: 100 if small else None]))
    show("401 samples, K = 22", wide(12_000 if small else 562_709))
