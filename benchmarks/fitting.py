"""The time of a fit, a whole analysis, a batch correction and pathways, each beside the plain alternative."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA

import clusteralign as ca
from benchmarks import peers
from benchmarks.cohorts import cohort
from benchmarks.common import measure, show
from clusteralign.core.frames import as_matrix
from clusteralign.preprocess.batch import Batches


def seconds(work: Callable[[], Any], repeats: int = 3) -> float:
    return float(np.median([measure(work).seconds for _ in range(repeats)]))


def plain(X: pd.DataFrame, k: int, n_components: int) -> np.ndarray:
    return KMeans(k, n_init=10, random_state=0).fit_predict(
        PCA(n_components, random_state=0).fit_transform(X.to_numpy())
    )


def usual() -> dict[str, tuple[float, float]]:
    X, truth = ca.simulate.matrix(1000, 20_000, 5, separation=25)
    clinical, batch, theirs = ca.simulate.survival(truth), np.arange(1000) % 3, seconds(lambda: plain(X, 5, 50))
    rows = {
        "fit, K given; PCA and K-means": (seconds(lambda: ca.ClusterATAC(5).fit(X)), theirs),
        "analyze, K chosen; the same": (
            seconds(lambda: ca.analyze(ca.ClusterATAC(), X, clinical, progress=False)),
            theirs,
        ),
    }
    if peers.has_r():
        matrix, proteins = as_matrix(X), cohort("brca_tcga_rppa")[0]
        ours = seconds(lambda: Batches.fit(matrix, batch)(matrix, batch).block(slice(None)))
        rows["batch correction; ComBat"] = ours, peers.in_r("combat", np.c_[batch, X])[1]
        for name, data in {"398 x 171": proteins, "769 x 1,000": ca.datasets.brca_expression()}.items():
            ours = seconds(lambda: ca.ClusterATAC().fit(data))  # noqa: B023
            rows[f"choosing K, {name}; ConsensusClusterPlus"] = ours, peers.in_r("pam", peers.variable(data))[1]
    return rows


def pathways() -> dict[str, tuple[float, float]]:
    (X, labels), sets = cohort("gbm_walsh"), ca.datasets.reactome()
    ours = seconds(lambda: ca.pathways(X, labels, sets))
    try:
        import gseapy
    except ImportError:
        print("Skipping gseapy: it is not installed.")
        return {"pathways; gseapy": (ours, np.nan)}
    ranks = [(X[labels == name].mean() - X[labels != name].mean()) / X.std() for name in labels.unique()]
    theirs = seconds(
        lambda: [gseapy.prerank(it.dropna(), sets, min_size=10, permutation_num=0, threads=2) for it in ranks], 1
    )
    return {"pathways; gseapy without permutations": (ours, theirs)}


def wide() -> dict[str, tuple[float, float]]:
    X = ca.simulate.matrix(401, 562_709, 22, separation=150)[0]
    ours = seconds(lambda: ca.ClusterATAC(22).fit(X), 1)
    return {
        "fit, 401 x 562,709; PCA to 200 and K-means": (ours, seconds(lambda: plain(X, 22, 200), 1)),
        "the same; the published method": (ours, seconds(lambda: ca.ClusterATAC.paper(22).fit(X), 1)),
    }


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    ca.analyze(ca.ClusterATAC(2), ca.simulate.matrix(40, 50)[0], progress=False)  # imports are not timed
    table = pd.DataFrame(usual() | pathways() | wide(), ["ours: s", "theirs: s"]).T
    show("Our work; theirs", table.assign(times_faster=table["theirs: s"] / table["ours: s"]))
