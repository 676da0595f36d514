"""How long CancerAlign takes: the published recipe beside a plain version of it, TCGA, and 10,000 tumours.

    python -m benchmarks.alignment_speed [--small] [published | tcga | dask | scale]

`published` takes about 13 minutes on two cores, and each other part about one.
"""

import argparse
import warnings
from functools import partial
from itertools import pairwise

import joblib
import numpy as np
import pandas as pd
import torch
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score, silhouette_score
from torch import nn

import clusteralign as ca
from benchmarks.common import Measured, measure, show


def perceptron(*widths: int) -> nn.Sequential:
    layers = [layer for shape in pairwise(widths) for layer in (nn.Linear(*shape), nn.LeakyReLU(0.2))]
    return nn.Sequential(*layers[:-1], nn.Sigmoid())


def plain_recipe(target: pd.DataFrame, source: pd.DataFrame, n_epochs: int, share_pca: bool) -> np.ndarray:
    """The published recipe for one source, with default Adam and scikit-learn. Returns the labels at K = 3.

    The method is described with a PCA for each K at each epoch. `share_pca` makes one serve them all.
    """
    torch.manual_seed(0)
    ours, theirs = (torch.tensor(table.to_numpy(np.float32)) for table in (target, source))
    G, D = perceptron(ours.shape[1], 128, ours.shape[1]), perceptron(ours.shape[1], 128, 32, 1)
    adam_g, adam_d = (torch.optim.Adam(network.parameters(), lr=2e-5) for network in (G, D))

    def descend(optimiser: torch.optim.Optimizer, judged: torch.Tensor, truth: float) -> None:
        optimiser.zero_grad()
        nn.BCELoss()(judged, torch.full_like(judged, truth)).backward()
        optimiser.step()

    looks = []
    for _ in range(n_epochs):
        with torch.no_grad():
            mapped = G(ours).numpy()
        labels = {}
        for k in range(2, 7):
            if k == 2 or not share_pca:
                components = PCA(32, random_state=0).fit_transform(mapped)
                distances = cdist(components, components)
            labels[k] = KMeans(k, n_init=10, random_state=0).fit_predict(distances)
        score = silhouette_score(np.vstack([mapped, theirs]), np.arange(len(ours) + len(theirs)) < len(ours))
        looks.append((labels[3], score))
        for i, rows in enumerate(torch.randperm(len(ours)).split(10)):
            batch, show_real = G(ours[rows]), i % 2 == 0
            shown = theirs[torch.randint(len(theirs), rows.shape)] if show_real else batch.detach()
            descend(adam_d, D(shown), float(show_real))
            descend(adam_g, D(batch), 1.0)
    return max((labels for labels, _ in looks), key=lambda labels: np.bincount(labels).min())


def published(small: bool) -> None:
    """One whole fit of 100 epochs, each way."""
    tcga = ca.datasets.tcga_mutations()
    target, source = tcga["KIRC"][: 60 if small else None], tcga["KICH"]
    ways = {
        "plain, a PCA for each K": lambda M, n: plain_recipe(M, source, n, share_pca=False),
        "plain, one PCA an epoch": lambda M, n: plain_recipe(M, source, n, share_pca=True),
        "paper()": lambda M, n: ca.CancerAlign.paper(n_epochs=n, progress=False).fit(M, sources={"KICH": source}),
    }
    rows = {}
    for name, way in ways.items():
        way(target[:40], 1)  # imports
        rows[name] = figures(measure(partial(way, target, 2 if small else 100)))
    table = pd.DataFrame(rows).T
    show("KIRC to KICH", table.assign(times_paper=table["seconds"] / table["seconds"].iloc[-1]))


def figures(run: Measured) -> dict[str, float]:
    return {"seconds": run.seconds, "peak MB": run.peak_mb}


def tcga(small: bool) -> None:
    cohorts, model = ca.datasets.tcga_mutations(), ca.CancerAlign(progress=False)
    work = {"LGG, first fit of the process": partial(model.fit, cohorts["LGG"])}
    if not small:
        work["BRCA, the largest"] = partial(model.fit, cohorts["BRCA"])
        work["all 24 targets, one worker"] = partial(ca.fit_targets, model, cohorts, progress=False)
    show("The default, 23 sources", pd.DataFrame({name: figures(measure(fit)) for name, fit in work.items()}).T)


def dask(small: bool) -> None:
    from distributed import Client, LocalCluster

    study = partial(ca.fit_targets, ca.CancerAlign(), targets=["UVM"] if small else None, n_jobs=-1, progress=False)
    here = measure(study)
    cluster = LocalCluster(n_workers=1 if small else 2, threads_per_worker=1, dashboard_address=None)
    with cluster, Client(cluster), joblib.parallel_config("dask"):
        there = measure(study)
    same = sum(model.candidates_.equals(there.result[name].candidates_) for name, model in here.result.items())
    table = pd.DataFrame({"joblib processes": figures(here), "Dask LocalCluster": figures(there)}).T
    show(f"{len(here.result)} targets in parallel; the subtypes at every K are the same in {same}", table)


def scale(small: bool) -> None:
    """Simulated exomes of 18,000 genes, against 23 simulated sources of 300 tumours."""
    rows = {}
    for size in [300] if small else [1000, 10_000]:
        M, truth, sources = ca.simulate.mutations(
            size, 2000 if small else 18_000, 4, n_sources=3 if small else 23, source_size=300, burden=80
        )
        run = measure(partial(ca.CancerAlign(progress=False).fit, M, sources=sources))
        found = {"K (4 planted)": run.result.n_clusters_, "ARI": adjusted_rand_score(truth, run.result.labels_)}
        rows[f"{size:,} tumours"] = figures(run) | found
    show("The default, on large cohorts", pd.DataFrame(rows).T)


def main() -> None:
    parts = {part.__name__: part for part in (tcga, scale, published, dask)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", nargs="?", choices=parts)
    parser.add_argument("--small", action="store_true", help="a quick check")
    options = parser.parse_args()
    warnings.simplefilter("ignore", ca.InputWarning)
    for part in [parts[options.part]] if options.part else parts.values():
        part(options.small)


if __name__ == "__main__":
    main()
